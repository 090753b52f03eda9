"""Find passwords and user names, which may be any word at all."""

import re
from collections.abc import Iterator

from goldcall.stages.requests.cues import LETTER, cue_before, follows, pattern
from goldcall.stages.requests.details import Detail
from goldcall.stages.requests.words import Word

_SIGN = rf"[{LETTER}\d!#$%&*+./?@^_~-]"
_TOKEN = re.compile(rf"{_SIGN}{{1,200}}(?:=(?!\S))*")
_ASSIGNED = r"\d?[\"']?(?: is:?| ist| es| est| to|[ \t]{0,8}(?:=>|:=|[:=：])|[是为])"
_QUOTED = pattern(
    rf"<password>(?:{_ASSIGNED})?[ \t]{{0,8}}(?<=[ :=：是为>])"
    r"[\"'“](?![/~])([^\"'”\n]{3,200})[\"'”]"
)
_GIVEN = pattern(rf"(?:<password>|<user name>){_ASSIGNED} ?$")
_GIVEN_LATER = pattern(
    r"<password> (?:for|at|on|of|to|für|de|del|du) [^,?!]{1,50}(?: is|:| ist| est?) $"
)
_STATE = pattern("<states>|<numbering>|<fillers>|<password>|<user name>")
_HANDLE = pattern(
    rf"(?<![{LETTER}\d_/.\0])(?:@|u/)([a-z_][\w.-]{{1,30}}[a-z\d_])(?![\w/(])"
    r"|(?:[/\\](?:home|users)[/\\]|(?:github|instagram|twitter|facebook|x)\.com/|linkedin\.com/in/)"
    r"(?!(?:user|shared|public)\b)([\w.-]{1,40}\w)"
)
_NOBODY = {"here", "channel", "everyone", "all", "latest", "param", "types"}
_OTHER_VALUE = re.compile(r"[/~]|v?\d+\.\d|\d{4}-\d\d-|.*\.[a-z]{2,4}$|[\d.]{1,3}$", re.I)
_SLASH_AFTER_NAME = re.compile(r" ?/ ?(\S{4,60}[\w!])")


def find_logins(text: str, words: list[Word]) -> Iterator[Detail]:
    yield from (Detail("key", *match.span(1), match[1]) for match in _QUOTED.finditer(text))
    for match in _HANDLE.finditer(text):
        if (name := match[group := match.lastindex or 1].lower()) not in _NOBODY:
            yield Detail("user name", *match.span(group), name)
    index = {word.start: word for word in words}
    for match in _TOKEN.finditer(text):
        token = match[0].rstrip(".?")
        start, end = match.start(), match.start() + len(token)
        parts = [index[at] for at in range(start, end) if at in index]
        if len(token) < 3 or not parts or _OTHER_VALUE.match(token) or _STATE.fullmatch(token):
            continue
        what = _kind(text, token, start, parts)
        if what == "key":
            end = _phrase_end(text, end, index) if token.isalpha() else end
            yield Detail(what, start, end, text[start:end])
        elif what:
            yield Detail(what, start, start + len(token := token.rstrip("!")), token.lower())
            if password := _SLASH_AFTER_NAME.match(text, end):
                yield Detail("key", *password.span(1), password[1])


def _kind(text: str, token: str, start: int, parts: list[Word]) -> str:
    cue, first = cue_before(text, start), parts[0]
    is_mixed = bool(re.search(r"\d|[!#$%&*@^]\w", token)) and not token.isdigit()
    is_made_up = is_mixed or "_" in token or not all(word.is_ordinary for word in parts)
    is_near = cue.is_adjacent or (len(cue.gap.split()) <= 9 and not cue.gap.startswith("_"))
    is_given = follows(_GIVEN, text, start) and not (first.is_stop_word and len(parts) == 1)
    if is_made_up and follows(_GIVEN_LATER, text, start):
        return "key"
    if cue.kind == "password":
        is_ticket = re.fullmatch(r"[A-Za-z]{1,4}-\d+", token)
        is_likely = (
            (is_made_up or len(parts) > 2) if cue.is_adjacent else is_mixed and not is_ticket
        )
        if is_given or (is_near and is_likely and len(token) >= 6):
            return "key"
    if cue.kind == "token" and is_mixed and len(token) >= (8 if cue.is_adjacent else 16):
        return "key"
    if "/" in token or token.isdigit():
        return ""
    if cue.kind == "number" and cue.is_adjacent and "_" in token:
        return "user name"
    if cue.kind == "user name" and cue.is_adjacent and (is_given or is_made_up or "." in token):
        return "" if first.is_listed and len(parts) == 1 and not is_given else "user name"
    if not re.fullmatch(
        r"[^\W\d_]{3,}[._][^\W_]+|[^\W\d_][._][^\W_]{3,}|[^\W\d_]{4,}\d{2,4}", token
    ):
        return ""
    is_person = any(
        w.chances.person > 0.5 or (w.is_first_name and not w.is_ordinary) for w in parts
    )
    return "user name" if is_person else ""


def _phrase_end(text: str, end: int, index: dict[int, Word]) -> int:
    """A password of letters may be several words."""
    while text[end : end + 1] == " " and (word := index.get(end + 1)) and not word.is_stop_word:
        end = word.end
    return end
