"""A request must read as a person's own words, and must not give its tool away."""

import re

from goldcall.runtime.servers.observers import name_words
from goldcall.schemas.items import Call, Draft, Fault, Reason, Situation
from goldcall.schemas.records import to_json
from goldcall.schemas.servers import Tools
from goldcall.stages.checks.words import LITERAL, QUOTED, UNSPACED, find, words

MAX_CHARACTERS = 2000
COPIED_WORDS = 6
COPIED_CHARACTERS = 10
"""In a script with no spaces, where `words` gives a token for each."""
_PLACEHOLDER = re.compile(
    r"\{\{?\s*\w+\s*\}\}?|<[A-Za-z][\w -]*>|\[[A-Za-z][\w -]*\]|\$\d\b(?![.,]\d)(?=\W*$)"
    rf"|(?<!{LITERAL})[A-Za-z_]+ ?= ?\S|<[{UNSPACED}]+>|\[[{UNSPACED}]+\]"
    rf"|某某|(?<![A-Za-z])[Xx]{{3}}(?=[{UNSPACED}])"
    r"|(?i:^\s*(task|goal|request|user|values|details|tone|message|任务|目标|请求|用户|语气|翻译|译文)\s*[:：])",
    re.MULTILINE,
)
_WIKI_LINK = re.compile(r"\[\[[^\[\]\n]+\]\]")
# A tool's name in translation: 用读取文件工具, "with the read-file tool".
_CALLS_A_TOOL = re.compile(
    r"(?:调用|(?<![常不没好有实通作费应])用)(?!.{0,4}(?:什么|哪|啥|任何))[^，。？！,.?!的]{2,14}工具(?![箱栏包])"
)


def check_wording(situation: Situation, calls: list[Call], tools: Tools) -> Fault | None:
    request = situation.request
    if not re.search(r"\w.*\w", request) or len(request) > MAX_CHARACTERS:
        return Fault(reason=Reason.MALFORMED, detail="the request is empty, or far too long")
    if re.search(r"[\x00-\x08\x0b-\x1f\x7f�]", request):
        return Fault(reason=Reason.MALFORMED, detail="the request holds control characters")
    # People do name tools and paste forms, and their words are never repaired.
    if isinstance(situation, Draft) and situation.source == "real":
        return None
    values = to_json([list(call.arguments.values()) for call in calls])
    unquoted = QUOTED.sub(lambda m: " " if m[0][1:-1].rstrip(".。") in values else m[0], request)
    spoken = f" {' '.join(words(unquoted))} "
    for tool in (tools[tool_id] for tool_id in situation.mounted):
        name = name_words(tool.name)
        if (
            f" {name} " in spoken
            if " " in name
            else re.search(rf" {name} (tool |function |工具|函数|这个 个工|টুল|கருவி)", spoken)
        ):
            return Fault(reason=Reason.NAMES_TOOL, detail=f"the request says {name!r}; reword it")
        described = words(tool.description)
        size = COPIED_CHARACTERS if re.search(f"[{UNSPACED}]", tool.description) else COPIED_WORDS
        for start in range(len(described) - size + 1):
            if f" {(run := ' '.join(described[start : start + size]))} " in spoken:
                detail = f"the request copies {run!r} from the description of {tool.name}"
                return Fault(reason=Reason.NAMES_TOOL, detail=detail)
        for parameter in tool.parameters:
            is_code = " " in name_words(parameter) and parameter not in values
            if is_code and find(parameter, unquoted) and not find(parameter, situation.context):
                detail = f"the request names the parameter {parameter!r}; reword it"
                return Fault(reason=Reason.TEMPLATED, detail=detail)
    if called := _CALLS_A_TOOL.search(unquoted):
        return Fault(reason=Reason.NAMES_TOOL, detail=f"the request says {called[0]!r}; reword it")
    if placeholder := _PLACEHOLDER.search(_WIKI_LINK.sub(" ", unquoted)):
        detail = f"{placeholder[0]!r} reads like a form, not like a person"
        return Fault(reason=Reason.TEMPLATED, detail=detail)
    return None
