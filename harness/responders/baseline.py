"""Offline rules that stand in for a model.

A message that is no ping gets points for each sign that a reply is wanted, and loses some for each sign
that it isn't. The points never depend on `eagerness`, so raising it only ever adds replies.
"""

import math
import re

from harness.errors import HarnessError
from harness.pipeline.silence import HEARTBEAT_TOKEN, SILENT_TOKEN
from harness.pipeline.turn import Answer, Turn
from harness.responders.conversation import ANSWER, REMARK, Conversation, first_word, recent_conversation

_BORDERLINE = 4.5  # the points that it takes at the default eagerness
_SPREAD = 3.0  # the more, the further a step in eagerness moves that line
_FEW_CHARS = 10
_SHORTEST_NAME = 4  # anything shorter resembles too many words

_QUESTION_MARK = re.compile("[?¿？؟]")
_TO_THE_ROOM = re.compile(r"\b(?:any ?(?:one|body)|some ?(?:one|body)|alguien|alguém|jemand|quelqu.un)\b")


class BaselineResponder:
    """Offline rules that stand in for a model. It always answers a ping, and sometimes joins in unasked.

    It uses the message tool wherever a reply needs it, which real models often forget.

    Args:
        eagerness: How little it takes to join in, from 0 (it never does) to 1 (it always does).

    Example:
        >>> import harness
        >>> groups = {"groupPolicy": "open", "groups": {"*": {"requireMention": False}}}
        >>> always = {"channels": {"whatsapp": groups}}
        >>> def replies(eagerness):
        ...     run = harness.replay("family", always, responder=BaselineResponder(eagerness))
        ...     return int(run.turns["reply"].notna().sum())
        >>> replies(0.2) < replies(0.8)
        True
    """

    def __init__(self, eagerness: float = 0.5) -> None:
        if not 0 <= eagerness <= 1:
            raise HarnessError(f"eagerness must be between 0 and 1, not {eagerness}.")
        self.eagerness = eagerness

    @property
    def name(self) -> str:
        return f"stand-in rules (eagerness {self.eagerness:g})"

    def __call__(self, turn: Turn) -> str | Answer:
        if turn.is_heartbeat:
            return HEARTBEAT_TOKEN
        if turn.was_mentioned or not turn.is_group:
            text = turn.sender_name + ANSWER
        elif _reluctance(turn) < self.eagerness:
            text = turn.sender_name + REMARK
        else:
            return SILENT_TOKEN
        return Answer(text, used_tool=True) if turn.needs_tool else text

    def __repr__(self) -> str:
        return f"BaselineResponder(eagerness={self.eagerness:g})"


def _reluctance(turn: Turn) -> float:
    """The eagerness that it takes to reply, between 0 and 1."""
    text, conversation = turn.body.lower(), recent_conversation(turn)
    points = (
        _for_following_up(conversation)
        + _for_opening(first_word(text), (turn.bot_name or "").lower(), conversation)
        + _for_wording(text, conversation)
    )
    return 1 / (1 + math.exp((points - _BORDERLINE) / _SPREAD))


def _for_following_up(conversation: Conversation) -> float:
    """People who are talking with the agent soon stop using its name."""
    return (
        3.0 * conversation.agent_nearness
        + 2.0 * conversation.agent_named_sender
        + 1.0 * conversation.is_senders_move
        + 1.0 * conversation.sender_named_agent
    )


def _for_opening(word: str, bot_name: str, conversation: Conversation) -> float:
    if word.startswith("@") or word in conversation.other_speakers:
        return -4.0
    return 5.5 if word == "bot" or _resembles(word, bot_name) else 0.0


def _resembles(word: str, name: str) -> bool:
    """As a nickname or a slip of the thumb does: another last letter, or the later letters out of order."""
    if len(name) < _SHORTEST_NAME or len(word) != len(name) or word[0] != name[0]:
        return False
    return word[:-1] == name[:-1] or sorted(word) == sorted(name)


def _for_wording(text: str, conversation: Conversation) -> float:
    points = 0.6 - 3.0 * _FEW_CHARS / (_FEW_CHARS + len(text))  # "ok" and "thanks" need no answer
    if _QUESTION_MARK.search(text):
        points += 1.0
    if _TO_THE_ROOM.search(text):
        points += 4.0 * conversation.quietness  # in a busy room a person will answer
    return points
