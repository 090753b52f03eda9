"""A request must read as a person's own words, and must not give its tool away."""

import re

from goldcall.runtime.servers.observers import name_words
from goldcall.schemas.items import Call, Fault, Reason, Situation
from goldcall.schemas.records import to_json
from goldcall.schemas.servers import Tools
from goldcall.stages.checks.words import QUOTED, find, words

MAX_CHARACTERS = 2000
COPIED_WORDS = 6
_PLACEHOLDER = re.compile(
    r"\{\{?\s*\w+\s*\}\}?|<[A-Za-z][\w -]*>|\[[A-Za-z][\w -]*\]|\$\d\b(?![.,]\d)(?=\W*$)"
    r"|\b[A-Za-z_]+ ?= ?\S|(?i:^\s*(task|goal|request|user|values|details|tone|message)\s*:)",
    re.MULTILINE,
)


def check_wording(situation: Situation, calls: list[Call], tools: Tools) -> Fault | None:
    request = situation.request
    if not re.search(r"\w.*\w", request) or len(request) > MAX_CHARACTERS:
        return Fault(reason=Reason.MALFORMED, detail="the request is empty, or far too long")
    if re.search(r"[\x00-\x08\x0b-\x1f\x7f�]", request):
        return Fault(reason=Reason.MALFORMED, detail="the request holds control characters")
    values = to_json([list(call.arguments.values()) for call in calls])
    unquoted = QUOTED.sub(lambda m: " " if m[0][1:-1].rstrip(".") in values else m[0], request)
    spoken = f" {' '.join(words(unquoted))} "
    for tool in (tools[tool_id] for tool_id in situation.mounted):
        name = name_words(tool.name)
        if (
            f" {name} " in spoken
            if " " in name
            else re.search(rf" {name} (tool|function) ", spoken)
        ):
            return Fault(reason=Reason.NAMES_TOOL, detail=f"the request says {name!r}; reword it")
        described = words(tool.description)
        for start in range(len(described) - COPIED_WORDS + 1):
            if f" {(run := ' '.join(described[start : start + COPIED_WORDS]))} " in spoken:
                detail = f"the request copies {run!r} from the description of {tool.name}"
                return Fault(reason=Reason.NAMES_TOOL, detail=detail)
        for parameter in tool.parameters:
            is_code = " " in name_words(parameter) and parameter not in values
            if is_code and find(parameter, unquoted) and not find(parameter, situation.context):
                detail = f"the request names the parameter {parameter!r}; reword it"
                return Fault(reason=Reason.TEMPLATED, detail=detail)
    if placeholder := _PLACEHOLDER.search(unquoted):
        detail = f"{placeholder[0]!r} reads like a form, not like a person"
        return Fault(reason=Reason.TEMPLATED, detail=detail)
    return None
