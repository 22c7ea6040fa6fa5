"""Reading a model's output: is it silence, and if not, what is sent?"""

import re

from harness.patterns import trim

SILENT_TOKEN = "NO_REPLY"
HEARTBEAT_TOKEN = "HEARTBEAT_OK"

_ANY_CASE = re.compile(SILENT_TOKEN, re.IGNORECASE)
_DRESSED_UP = re.compile(r"[\W_]*+(?:NO_REPLY[\W_]*+)+", re.IGNORECASE)
_AS_JSON = re.compile(r'\{\s*"action"\s*:\s*"NO_REPLY"\s*\}', re.IGNORECASE)
_LEADING = re.compile(r"\A(?:NO_REPLY\s+)+", re.IGNORECASE)


def text_to_send(output: str, *, lenient: bool) -> str | None:
    """What is left to send of the model's output, or None if it is silence."""
    text = trim(output)
    if text in (SILENT_TOKEN, HEARTBEAT_TOKEN):
        return None
    if not shows_token(text):
        return text or None
    if lenient:
        if _DRESSED_UP.fullmatch(text) or _AS_JSON.fullmatch(text):
            return None
        text = _LEADING.sub("", text)
    return _without_trailing_token(text) or None


def shows_token(text: str) -> bool:
    return "_" in text and _ANY_CASE.search(text) is not None


def _without_trailing_token(text: str) -> str:
    rest = text.removesuffix(SILENT_TOKEN)
    if rest != text and (rest[-1:] == "*" or rest[-1:].isspace()):
        return trim(rest.rstrip("*"))
    return text
