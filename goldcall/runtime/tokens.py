"""What keys and tokens look like.

Each pattern has bounded repeats, or starts only where a word does, or cannot fail after an
unbounded repeat. That keeps the time linear on any text.
"""

import re
from collections.abc import Iterator

# Where a pattern has a group, that is the secret. Looking behind after the prefix is far faster.
TOKENS = {
    "a private key": r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----"
    r"(?:(?:\s|\\{1,4}[nr]){1,4}([A-Za-z0-9+/]{16,64}))?",
    "a Hugging Face token": r"hf_[A-Za-z0-9]{30,}",
    "a GitHub token": r"gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{40,}",
    "a GitLab token": r"glpat-[\w-]{20,}",
    "an AWS key": r"A[KS]IA[A-Z0-9]{16}",
    "a Google key": r"AIza[\w-]{35}(?![\w-])|ya29\.[\w-]{30,}|GOCSPX-[\w-]{28}",
    "a model provider's key": r"(?:sk-(?:ant|proj|or)-|sk-(?<![A-Za-z]sk-)(?=[\w-]{0,40}\d))"
    r"[\w-]{20,}|(?:gsk_|xai-|pplx-)[A-Za-z0-9]{40,}",
    "a Slack token": r"xox[abeoprs]-\d[\w-]{10,}|xapp-\d-[\w-]{20,}"
    r"|hooks\.slack\.com/services/T\w{6,12}/B\w{6,12}/\w{20,}",
    "a Stripe key": r"[sr]k_live_[A-Za-z0-9]{20,}",
    "a SendGrid key": r"SG\.[\w-]{22}\.[\w-]{43}",
    "a package registry's token": r"npm_[A-Za-z0-9]{36}|pypi-AgE[\w-]{50,}",
    "a Prefect key": r"pn[ub]_[A-Za-z0-9]{36}",
    "an Azure key": r"AccountKey=([A-Za-z0-9+/]{40,})",
    "a JSON web token": r"eyJ(?<![\w-]eyJ)[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{8,}",
    "a bearer token": r"[Bb]earer (?=[\w.~+/-]{0,40}\d)([\w.~+/-]{20,})",
    "a password in a URL": r"://[^\s:/@\"\\]{0,128}+:([^\s/@\"\\]{1,256}+)@",
    "a credential": r"(?i:api[_-]?key|secret(?:[_-]?access)?(?:[_-]?key)?|passw(?:or)?d"
    r"|(?:access|auth|api|refresh)[_-]?token)[\"']? ?[:=] ?[\"']?"
    r"(?=[\w+/-]{0,40}\d)(?=[\w+/-]{0,40}[A-Za-z])([\w+/-]{12,})",
}
_PATTERNS = {what: re.compile(pattern, re.ASCII) for what, pattern in TOKENS.items()}
_PLACEHOLDER = re.compile(
    r"(?i)[$<{\[*].*|x+|\.+|(your|my)?[_-]?(pass(word|wd)?|pwd|secret)|example-key-[a-z]+"
)


def find_tokens(text: str) -> Iterator[tuple[str, int, int]]:
    """What each one is, and where its secret part starts and ends."""
    for what, pattern in _PATTERNS.items():
        for match in pattern.finditer(text):
            if not _PLACEHOLDER.fullmatch(match[match.lastindex or 0]):
                yield what, *match.span(match.lastindex or 0)
