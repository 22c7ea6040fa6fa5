"""Who has been talking to whom in the last few lines before a turn."""

import re
from dataclasses import dataclass, field
from datetime import timedelta

from harness.pipeline.turn import Turn

# How the stand-in's replies end: when it was called on, and when it joined in.
ANSWER = ", this is a stand-in answer."
REMARK = ", this is a stand-in remark."

_LINES = 10
_LULL = timedelta(minutes=10)  # what was said before it belongs to another conversation
_FIRST_WORD = re.compile(r"[^\s,:]*")


@dataclass(slots=True)
class Conversation:
    agent_nearness: float = 0.0  # 1 if the agent spoke last, falling to 0 as others speak
    agent_named_sender: bool = False
    is_senders_move: bool = False  # the agent named the sender, who hasn't spoken since
    sender_named_agent: bool = False
    quietness: float = 1.0  # 1 if nothing was said, falling to 0 as the lines fill up
    other_speakers: set[str] = field(default_factory=set)  # the first word of each name


def recent_conversation(turn: Turn) -> Conversation:
    sender, now = turn.sender, turn.time
    since = now and now - _LULL
    senders_name, agents_name = first_word(turn.sender_name.lower()), (turn.bot_name or "").lower()
    found, lines, sender_has_spoken = Conversation(), 0, False
    for by_agent, speaker, body, time, _ in turn.looking_back():
        if lines == _LINES or (since and time and time < since):
            break
        if not by_agent:
            if speaker != sender:
                found.other_speakers.add(speaker.partition(" ")[0].lower())
            else:
                sender_has_spoken = True
                found.sender_named_agent |= _names(body, agents_name)
        elif body.endswith(REMARK):
            continue  # or each remark would be a reason for the next
        else:
            found.agent_nearness = found.agent_nearness or 1 - lines / _LINES
            if not found.agent_named_sender and _names(body, senders_name):
                found.agent_named_sender, found.is_senders_move = True, not sender_has_spoken
        lines += 1
    found.quietness = 1 - lines / _LINES
    return found


def first_word(text: str) -> str:
    match = _FIRST_WORD.match(text)
    return match[0] if match else ""


def _names(text: str, name: str) -> bool:
    """Whether the lower-case name stands in the text, other than inside a word."""
    before, found, after = text.lower().partition(name) if name else ("", "", "")
    return bool(found) and not before[-1:].isalnum() and not after[:1].isalnum()
