"""Recognises keys, tokens and passwords in free text, by their shape or by the words that introduce them.

A prefix alone proves little, since `sk-ita-finetune-2026` and `hf_hub_download` are names. So a short prefix must be
followed by a run of characters that is no word, and so must a name such as `token`.
"""

import re

_START = r"(?:(?<![A-Za-z0-9_-])|(?<=\\[nrt]))"  # JSON spells a line break with a letter
_UNMISTAKABLE = r"""
    (?: sk-(?:ant|proj|svcacct|admin|or-v1)- | gh[pousr]_ | github_pat_ | glpat- | xox[abeprs]- | xapp-\d- | AIza
      | [sr]k_(?:live|test)_ | whsec_ | nvapi- | ya29\. | GOCSPX- | pypi-AgE | dop_v1_
      | lsv2_(?:pt|sk)_ ) [\w-]{8,}
    | (?:AKIA|ASIA)[A-Z0-9]{16}\b
    | SG\.[\w-]{16,}\.[\w-]{16,}
    | eyJ[\w-]{8,}\.[\w-]{8,}(?:\.[\w-]+)?
    | \d{8,10}:AA[\w-]{30,}
"""
_DOUBTFUL = r"(?: (?:sk|csk|xai|pplx|tvly)- | (?:sk|gsk|hf|npm|r8|fw)_ ) [\w-]+"
_PREFIXED = re.compile(rf"{_START}(?:{_UNMISTAKABLE} | (?P<doubtful>{_DOUBTFUL}))", re.VERBOSE | re.ASCII)
_PRIVATE_KEY = re.compile(r"(-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----)(?:[A-Za-z0-9+/=\s]|\\[rn])++")
_WEBHOOK = re.compile(r"(hooks\.slack\.com/services/|discord(?:app)?\.com/api/webhooks/)[\w/-]{16,}")
_BETWEEN = r"""(?:[ \t"'\\]|&\#3[49];|&quot;){0,8}"""  # quotes as text, JSON and HTML spell them
_NAMES = r"api[ _-]?key|[_-]key|token|secret|credentials?|authorization|cookie|chiave"
_INTRODUCED = re.compile(
    rf"""(?=[abcpst_-])  # their first letters, which makes the search several times faster
        (?: {_START}(?P<scheme>Bearer|Basic)[ ]+
           | (?: (?P<password>password|passwd|passphrase) | {_NAMES} )
             {_BETWEEN} (?: [:=] | (?:</?\w[^<>]{{0,60}}>){{1,4}} ) {_BETWEEN} (?!(?:Bearer|Basic)[ ]) )
        (?P<value> (?(password) [^\s"'<>&,;\\] | [\w.~+/=-] ){{8,}}+ )""",
    re.VERBOSE | re.IGNORECASE,
)
_INTRODUCING = ("bearer", "basic", "pass", "key", "token", "secret", "credential", "authorization", "cookie", "chiave")
"""`_INTRODUCED` can match only a text that has one of these words, which are much quicker to look for."""
_RUN = re.compile(r"[A-Za-z0-9]{12,}")
_JUMBLED_CASE = re.compile(r"[a-z][A-Z]+[a-z]{0,2}[A-Z]")


def without_tokens(text: str, replacement: str) -> str:
    """Replaces each secret in a text, which may be plain, JSON or HTML."""

    def prefixed(match: re.Match[str]) -> str:
        return match[0] if match["doubtful"] and not is_random(match[0]) else replacement

    def introduced(match: re.Match[str]) -> str:
        value = match["value"].rstrip(".")
        if match["password"] or match["scheme"]:
            secret = is_random(value) or (not value.startswith("$") and any(map(str.isdigit, value)))
        else:
            secret = len(value) >= 16 and is_random(value)  # a session's id has twelve characters
        return match[0].replace(value, replacement) if secret else match[0]

    for pattern in (_PRIVATE_KEY, _WEBHOOK):
        text = pattern.sub(lambda match: match[1] + replacement, text)
    text = _PREFIXED.sub(prefixed, text)
    folded = text.casefold()
    return _INTRODUCED.sub(introduced, text) if any(word in folded for word in _INTRODUCING) else text


def has_token(text: str) -> bool:
    """Returns whether the text holds a secret."""
    return without_tokens(text, "") != text


def is_random(text: str) -> bool:
    """Whether a text has a run of twelve or more letters and digits that does not read as a word."""
    return any(len(run) >= 24 or not run.isalpha() or _JUMBLED_CASE.search(run) for run in _RUN.findall(text))
