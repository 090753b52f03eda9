"""Find the personal details that have a form: addresses, numbers and keys.

Repeats are bounded, so the time is linear on any text. Patterns are ASCII, because Chinese puts
no space between a word and a number.
"""

import ipaddress
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import phonenumbers

from goldcall.runtime.tokens import find_tokens
from goldcall.stages.requests.joints import parted


class Detail(NamedTuple):
    what: str
    start: int
    end: int
    value: str
    """The same for all ways of writing it."""


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.ASCII)


def _whole(number: str) -> re.Pattern[str]:
    """Not a part of an id, a path, a version or a longer number."""
    return _pattern(rf"(?<![\w+])(?<![\w][-./])(?:{number})(?!\w|[-.]\d)")


def _cue(words: str, links: str = "") -> re.Pattern[str]:
    filler = rf"\b(?:number|no|id|is|was)\b|[ \n.,:#=()'\"-]|[编号码是为：]{links}"
    listed = r"(?:\+?\d[\d ().-]{5,18};){0,4}"
    return _pattern(rf"(?i)(?:{words})(?:{filler}){{0,12}}{listed}$")


def _exemption(words: str) -> re.Pattern[str]:
    """A cue that leaves a number unmasked, so it must not reach into the next clause."""
    short = r"(?<=\bno)\.|(?<=\bref)\.|(?<=\bv)\."
    filler = rf"\b(?:number|no|id|is|was)\b|{short}|:\n|[ :#=编号码是为：]"
    return _pattern(rf"(?i)(?:{words})(?:[\"'](?=:))?(?:{filler}){{0,12}}[\"']?\Z")


_LETTER = r"\w\u00c0-\u024f"
_EMAIL = _pattern(
    rf"(?<![{_LETTER}])[{_LETTER}](?:[{_LETTER}.%+-]|'(?=\w)){{0,63}}(?:@|%40)"
    rf"(?:[{_LETTER}-]{{1,63}}\.){{1,8}}(?!(?:png|jpe?g|svg|service)\b)[A-Za-z]{{2,24}}\b"
)
_KEY_BLOCK = _pattern(
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----"
    r"(?s:.{0,16384}?-----END [A-Z ]{1,40}-----|.*)"
)
# A word may be a part of a name: DB_PASSWORD, newPwd, password_confirmation, SECRET_KEY.
_START = r"(?:(?<![a-z])|(?-i:(?<=[a-z])(?=[A-Z])))"
_ASSIGNED = r"[\"']?[ \t]{0,8}(?:=>|:=|[:=：])[ \t]{0,8}"
_ENDING = (
    rf"(?:(?:[_-]?(?:confirm(?:ation)?|again|new|old|hash|access|key|\d)){{1,2}}(?={_ASSIGNED}))?"
)
_PASSWORD_WORD = (
    rf"(?:pass(?:word|code|phrase)|(?<!/)(?:passwd|pwd)|{_START}(?:pass|pw)(?=[\"']?[:=]))"
)
_PASSWORD = _pattern(
    rf"(?i)(?:{_PASSWORD_WORD}|{_START}(?:cvv|cvc|(?-i:PIN)|pin(?= is|[:=]))|密码|口令"
    rf"|(?P<long>{_START}(?:api[ _-]?key|token|secret)|密钥|令牌)){_ENDING}"
    rf"(?: is:? | to |{_ASSIGNED}|[改设]?[是为成] ?| (?=[!-~]{{0,40}}\d)|(?<![a-z]))[\"'“]?"
    # A path, a version or a date after such a word is none.
    r"(?![/~]|v?\d+\.\d|\d{4}-\d\d-|\d\d?:\d\d)(?(long)(?=[!-~]{8}))"
    r"(?=[!-~]{0,40}(?:\d|[!@#$%^&*]\w))(?P<secret>[!#-&(-~]{2,200}[\w!#$%*=])"
)
_QUOTED_PASSWORD = _pattern(
    rf"(?i)(?:{_PASSWORD_WORD}{_ENDING}(?: is| to|{_ASSIGNED}| )|密码[是为：]) ?"
    r"[\"'“](?![/~])(?P<secret>[^\"'”\n]{3,200})[\"'”]"
)
_KEY_WORD = _pattern(r"[\w!#$%*@][!#-&(-~]{4,200}[\w!#$%*=]")
_IBAN = _pattern(r"(?i)\b[A-Z]{2}\d\d(?=((?: ?[A-Z0-9]){11,30}))")
_CARD = _whole(r"[2-6]\d{12,18}|[2-6]\d{3}([ -])(?:\d{4}\1\d{4}\1\d{4}|\d{6}\1\d{4,5})")
_LONG_CARD = _whole(r"[2-6]\d{3}([ -])(?:\d{4}\1){3}\d{3}")
_CHINESE_ID = _whole(r"[1-8]\d{5} ?(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d ?\d{3}[\dXx]")
_SSN = _whole(r"\d{3}-\d\d-\d{4}")
_BARE_SSN = _whole(r"\d{3} ?\d\d ?\d{4}")
_IP = _pattern(
    r"(?<![\w.])(?:\d{1,3}\.){3}\d{1,3}(?!\w|\.\d)"
    r"|(?<![\w])(?:[0-9A-Fa-f]{4}:)(?:[0-9A-Fa-f]{0,4}:){1,6}[0-9A-Fa-f]{1,4}(?![\w:])"
)
_PHONE_SHAPES = {
    "US": _whole(
        r"(?:1[ .-]?)?(?:\(\d{3}\) ?\d{3}[ .-]?|(?![01]\d\d )\d{3}([ .-])\d{3}(?:\1|-))\d{4}"
    ),
    "CN": _whole(
        r"(?:(?:00)?86[ -]?)?1[3-9]\d[ -]?\d{4}[ -]?\d{4}|\(?0\d{2,3}[)-] ?\d{4}[ -]?\d{3,4}"
    ),
    "GB": _whole(r"0[1-37]\d{1,3} \d{3,4} ?\d{3,4}"),
}
_ANY_PHONE = _whole(r"\+?\(?\d(?:[ ().-]{0,2}\d){6,14}")
_DATED = _pattern(
    r"(?:19|20)\d\d[-./]?[01]?\d[-./]?[0-3]?\d(?!\d)|\d\d?[-./]\d\d?[-./](?:19|20)\d\d"
)

_PHONE_CUE = _cue(
    r"\b(?:(?:tele)?phone|tel|mobile|cell|call|text|dial|fax|sms|whatsapp|reach|my number)"
    r"|电话|手机|座机|拨打|致电|联系方式",
    links=r"|\b(?:at|on|to|me|us|him|her|them|back)\b|[给到我]",
)
_SSN_CUE = _cue(r"\bssn|social security")
_ID_CUE = _exemption(
    r"\b(?:order|invoice|ticket|tracking|parcel|shipment|sku|isbn|ref(?:erence)?|serial|commit"
    r"|build|transaction|part|timestamp)|订单|单号|工单|发票"
)
_VERSION_CUE = _exemption(r"\b(?:version|release|build|firmware|v)|版本|==")
_PERSONAL = r"(?:phone|mobile|cell|card|ssn)\b"
_OWNED_BEFORE = _pattern(rf"(?i)\b{_PERSONAL}(?: number)? (?:for|on|of)(?: [a-z]+){{1,3}}:? \Z")
_OWNED_AFTER = _pattern(rf"(?i) (?:is|was) (?:my|our|his|her|the) (?:\w+ )?{_PERSONAL}")


def _after(cue: re.Pattern[str], match: re.Match[str]) -> bool:
    return bool(cue.search(match.string, max(0, match.start() - 80), match.start()))


def _is_an_id(match: re.Match[str]) -> bool:
    """Not so in "the card for my order is ...", or in "my order: ... is my phone"."""
    if not _after(_ID_CUE, match):
        return False
    return not (_after(_OWNED_BEFORE, match) or _OWNED_AFTER.match(match.string, match.end()))


def _digits(text: str) -> str:
    return re.sub(r"[^\dX]", "", text.upper())


def luhn_sum(digits: str) -> int:
    return sum(sum(divmod(int(d) * (1 + n % 2), 10)) for n, d in enumerate(reversed(digits))) % 10


def iban_remainder(iban: str) -> int:
    return int("".join(str(int(sign, 36)) for sign in iban[4:] + iban[:4])) % 97


def find_details(text: str, secrets: list[str]) -> Iterator[Detail]:
    """The surest first, since a later one that overlaps is dropped."""
    keys = [match.span() for match in _KEY_BLOCK.finditer(text)]
    keys += [(start, end) for _, start, end in find_tokens(text)]
    for secret in secrets:
        keys += [match.span() for match in re.finditer(re.escape(secret), text)]
    for pattern in (_QUOTED_PASSWORD, _PASSWORD):
        keys += [match.span("secret") for match in pattern.finditer(text)]
    yield from (Detail("key", start, end, text[start:end]) for start, end in keys)
    for match in _EMAIL.finditer(text):
        if not match[0].startswith("git@"):
            yield Detail("email", *match.span(), match[0].lower().replace("%40", "@"))
    if re.search(r"\d", text):
        text = parted(text)
        yield from _ibans(text)
        yield from _numbers(text)
        yield from _ips(text)
        yield from _phones(text)


def find_again(text: str, known: dict[str, str]) -> Iterator[Detail]:
    """Numbers and keys that a cue gave away elsewhere. `known` has the type of each value."""
    for match in _ANY_PHONE.finditer(parted(text)):
        if what := known.get(value := _digits(match[0])):
            yield Detail(what, *match.span(), value)
    for match in _KEY_WORD.finditer(text):
        if known.get(match[0]) == "key":
            yield Detail("key", *match.span(), match[0])


def _ibans(text: str) -> Iterator[Detail]:
    for match in _IBAN.finditer(text):
        # The word after one looks like one more group.
        for group in reversed(list(re.finditer(r"\w+", match[1]))):
            end = match.end() + group.end()
            written = text[match.start() : end]
            iban = written.replace(" ", "").upper()
            is_hash = re.fullmatch(r"[0-9a-f]+", written) or re.match(r"\w", text[end:], re.ASCII)
            if len(iban) >= 15 and not is_hash and iban_remainder(iban) == 1:
                yield Detail("IBAN", match.start(), end, iban)
                break


def _numbers(text: str) -> Iterator[Detail]:
    cards = [*_LONG_CARD.finditer(text), *_CARD.finditer(text)]
    for what, matches in (
        ("Chinese id", _CHINESE_ID.finditer(text)),
        ("card", (match for match in cards if luhn_sum(_digits(match[0])) == 0)),
        ("US id", _SSN.finditer(text)),
        ("US id", (match for match in _BARE_SSN.finditer(text) if _after(_SSN_CUE, match))),
    ):
        for match in matches:
            if not _is_an_id(match):
                yield Detail(what, *match.span(), _digits(match[0]))


def _ips(text: str) -> Iterator[Detail]:
    for match in _IP.finditer(text):
        with suppress(ValueError):
            address = ipaddress.ip_address(match[0])
            is_nobodys = address.is_loopback or address.is_unspecified or address.is_reserved
            if not (is_nobodys or _after(_VERSION_CUE, match)):
                yield Detail(f"IPv{address.version}", *match.span(), str(address))


def _phones(text: str) -> Iterator[Detail]:
    def detail(match: re.Match[str], region: str) -> Detail:
        try:
            value = str(phonenumbers.parse(match[0], region).national_number)
        except phonenumbers.NumberParseException:
            value = _digits(match[0])
        return Detail("phone", *match.span(), value)

    if "+" in text:
        spaced = re.sub(r"[^\x00-\x7f]", "|", text)
        for found in phonenumbers.PhoneNumberMatcher(spaced, None, phonenumbers.Leniency.POSSIBLE):
            yield Detail("phone", found.start, found.end, str(found.number.national_number))
    for region, shape in _PHONE_SHAPES.items():
        yield from (detail(m, region) for m in shape.finditer(text) if not _is_an_id(m))
    for match in _ANY_PHONE.finditer(text):
        if _after(_PHONE_CUE, match) and not _DATED.match(match[0]):
            yield detail(match, "GB" if match[0].startswith("0") else "US")
