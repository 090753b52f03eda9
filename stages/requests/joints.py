"""Part a number from the word or the number that it is joined to by a slash, a dot or a dash."""

import re

_LABEL = re.compile(
    r"(?i)(?:\b|_)(?:(?:tele)?phone|ph|tel|mob(?:ile)?|cell|call|fax|sms|whatsapp|contact|ssn"
    r"|card|cc|visa|amex|mastercard|ip)(?:[-._]?(?:no|number))?\Z"
)
_DASHED = r"\d{3}-\d{2,3}-\d{4}"
_GROUPED = re.compile(r"\(?\d{3,4}[ .)-]{1,2}\d")
_JOINT = re.compile(
    r"(?P<path>(?<!\w)/[A-Za-z_.][\w.-]{0,80}/[\w./-]{0,400})"
    r"|(?<![\w.-])(?P<word>[A-Za-z]{1,20}(?:[-./_][A-Za-z]{1,20}){0,3})[-./](?=[\d(+])"
    r"|(?<=[\d. -]{6}[\dXx])/(?=[\d(+])"
    r"|(?<=\d{9})[-.](?=\d{9})"
    rf"|(?:(?<=\d)[./]|(?<=\d\d-\d{{4}})-)(?={_DASHED})",
    re.ASCII,
)


def parted(text: str) -> str:
    """Of the same length, so that places hold. Paths and codes such as ORD-415 stay whole."""
    return _JOINT.sub(_part, text)


def _part(joint: re.Match[str]) -> str:
    if joint["path"]:
        return joint[0]
    if not (word := joint["word"]):
        # A space would make one long number of the two.
        return ";"
    is_grouped = not word.isupper() and _GROUPED.match(joint.string, joint.end())
    is_name = word.istitle() and len(word) > 1
    return f"{word} " if _LABEL.search(word) or is_name or is_grouped else joint[0]
