"""Why a request failed, in words that say what to change."""

import re

from harness.errors import ResponderError
from harness.responders.address import KEY_VARIABLE, Address
from harness.wording import shortened

_UNKNOWN_MODEL = re.compile(
    r"model_not_found|(?:unknown|invalid|no such|not a valid) model|model\b.{0,120}(?:not found|not exist)",
    re.IGNORECASE,
)
_TOO_LONG = re.compile(r"context[ _](?:length|size|window)|too long|too large", re.IGNORECASE)
_QUOTED_CHARS = 200


class NoAnswerError(ResponderError):
    """This request got no answer, though the next one may. Any other `ResponderError` would recur."""


def wrong_address(address: Address, symptom: str) -> ResponderError:
    return ResponderError(
        f"the address {address} {symptom}. Check that the server is running, and check base_url, "
        "which usually ends in /v1."
    )


def refusal(address: Address, model: str, status: int, body: str) -> ResponderError:
    """The error for an HTTP response that holds no completion."""
    said = shortened(address.error_without_secrets(body), _QUOTED_CHARS)
    detail = f"HTTP {status}: {said}" if said else f"HTTP {status}"
    if status in (401, 403):  # never quoted, as servers echo parts of a wrong key
        problem = f"refused the key in {KEY_VARIABLE}" if address.key else f"wants a key in {KEY_VARIABLE}"
        return ResponderError(f"{address} {problem} (HTTP {status}). Set it to one that may use {model}.")
    if status == 402 or "insufficient_quota" in body:
        return ResponderError(f"the key has no credit left at {address} ({detail}).")
    if status < 500 and _UNKNOWN_MODEL.search(body):
        return ResponderError(f"{address} has no model {model!r} ({detail}). Check the model's name.")
    if status in (404, 405, 501) or 300 <= status < 400:
        return wrong_address(address, f"doesn't serve chat completions ({detail})")
    if status == 429:
        return NoAnswerError(f"the rate limit outlasted the retries ({detail}). Wait, or lower parallel.")
    if _TOO_LONG.search(body):
        return NoAnswerError(
            f"the request is too long for the model ({detail}). Lower context_chars or the history limit."
        )
    if 400 <= status < 500:
        return NoAnswerError(f"the server rejected the request ({detail}). Check the responder's settings.")
    return NoAnswerError(f"the server failed ({detail}). Run again to ask again.")
