"""What the gateway makes of an answer: whether it asks again, and what the chat gets to see."""

import re

from harness.pipeline.record import Reason
from harness.pipeline.silence import HEARTBEAT_TOKEN
from harness.pipeline.turn import Answer, Turn
from harness.profiles import Profile

_SENTENCE_END = re.compile(r"[.!?](?!\S)|[\u3002\uff01\uff1f\uff0e\uff61]+")
_LONG, _LONG_IF_SENTENCES = 280, 120  # characters


def asks_again(answer: Answer, text: str | None, turn: Turn, profile: Profile, *, is_owed: bool) -> bool:
    """`text` is what there is to send of the answer, and `is_owed` is whether the chat expects a reply."""
    if turn.is_room_event or turn.is_heartbeat:
        return False
    if text is not None:
        return turn.needs_tool and not answer.used_tool and profile.recovers_unsent_answer and _is_long(text)
    if not answer.text.strip():
        return profile.retries_any_empty_answer or (is_owed and profile.notices_empty_answer)
    return is_owed and profile.requires_reply and HEARTBEAT_TOKEN not in answer.text


def is_failure(silence: Answer, profile: Profile) -> bool:
    """Whether an answer with nothing to send leaves a reply owing, so that the chat gets a notice."""
    if not silence.text.strip():
        return profile.notices_empty_answer
    return profile.ping_is_owed_reply if HEARTBEAT_TOKEN in silence.text else profile.requires_reply


def why_undelivered(answer: Answer, turn: Turn, *, is_denied: bool) -> Reason | None:
    if is_denied:
        return "send_denied"
    return "tool_not_used" if turn.needs_tool and not answer.used_tool else None


def _is_long(text: str) -> bool:
    return len(text) >= (_LONG_IF_SENTENCES if len(_SENTENCE_END.findall(text)) > 1 else _LONG)
