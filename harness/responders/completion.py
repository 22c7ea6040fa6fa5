"""What a model gave back, and how much of it is an answer."""

import re
from typing import NamedTuple

from harness.patterns import trim
from harness.pipeline.silence import HEARTBEAT_TOKEN, SILENT_TOKEN, text_to_send
from harness.pipeline.turn import Answer
from harness.profiles import PROFILES

_TAG = "(?:think|thinking|thought|reasoning)"
_REASONING = re.compile(rf"<({_TAG})>.*?(?:</\1>|\Z)", re.DOTALL | re.IGNORECASE)
# Some chat templates open the block themselves, so that only its end is in the output.
_OPENED_BY_TEMPLATE = re.compile(rf"\A.*</{_TAG}>", re.DOTALL | re.IGNORECASE)
_NO_LETTERS = re.compile(r"[\W_]+")
_SILENCES = (SILENT_TOKEN, HEARTBEAT_TOKEN, f"action {SILENT_TOKEN}")
_STOPPED_EARLY = ("length", "content_filter", "error")


class Completion(NamedTuple):
    """As the server sent it, which is how the cache keeps it."""

    content: str
    finish_reason: str | None
    input_tokens: int | None
    output_tokens: int | None

    @property
    def text(self) -> str:
        return trim(_OPENED_BY_TEMPLATE.sub("", _REASONING.sub("", self.content)).strip())

    @property
    def is_cut_off(self) -> bool:
        return self.finish_reason in _STOPPED_EARLY

    @property
    def answer(self) -> Answer:
        """Empty if it is flawed. Its tokens were spent all the same."""
        return Answer("" if self.flaw else self.text, self.input_tokens, self.output_tokens, self.is_cut_off)

    @property
    def flaw(self) -> str | None:
        """Why this is no answer, and the remedy. None if it is one."""
        text = self.text
        if not self.is_cut_off:
            return None if text else "the model's answer was empty. Run again to ask again."
        if not _may_be_silence(text):
            return None
        if self.finish_reason == "length":
            return "the answer was cut off before it said anything. Raise max_tokens."
        return f"the server stopped the answer ({self.finish_reason}). Run again to ask again."


def _may_be_silence(start: str) -> bool:
    if any(text_to_send(start, profile) is None for profile in PROFILES.values()):
        return True
    letters = _letters(start)
    if not letters:
        return start.isascii()  # markup may open a token, but an emoji is a reply
    return any(_letters(silence).startswith(letters) for silence in _SILENCES)


def _letters(text: str) -> str:
    return _NO_LETTERS.sub("", text).upper()
