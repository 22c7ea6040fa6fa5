"""What a model is asked for a turn."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import groupby
from operator import attrgetter
from typing import Literal, NamedTuple

from harness.pipeline.silence import SILENT_TOKEN
from harness.pipeline.turn import Turn

NAME_PLACEHOLDER = "{bot_name}"
DEFAULT_SYSTEM_PROMPT = (
    f"You are {NAME_PLACEHOLDER}, a personal assistant on WhatsApp. Write as people do in a chat: briefly, "
    "and in the language of the message. In a group, speak when you are addressed or can really help. "
    f"When you have nothing to say, answer {SILENT_TOKEN} and nothing else."
)
INSISTENCE = f"[A reply to this message is required. Answer it now, and not with {SILENT_TOKEN}.]"
OPENING = "[Earlier messages are not shown]"


class ChatMessage(NamedTuple):
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True, slots=True)
class Request:
    model: str
    messages: tuple[ChatMessage, ...]
    max_tokens: int | None
    temperature: float | None

    @property
    def chars(self) -> int:
        return sum(len(message.content) for message in self.messages)

    def digest(self, server: str) -> str:
        """The key in the cache. A change to what goes into it makes users pay for their answers again."""
        whole = json.dumps({"server": server, **asdict(self)}, sort_keys=True)
        return hashlib.sha256(whole.encode()).hexdigest()


def messages_for(turn: Turn, system_prompt: str, context_chars: int) -> tuple[ChatMessage, ...]:
    """The system message, then user and assistant by turns, as strict chat templates demand."""
    instructions = [system_prompt.replace(NAME_PLACEHOLDER, turn.bot_name or "the agent"), turn.note]
    talk = [*reversed(list(_latest_that_fit(turn, context_chars))), ChatMessage("user", turn.prompt)]
    if talk[0].role == "assistant":
        talk.insert(0, ChatMessage("user", OPENING))
    if turn.attempt > 1:
        talk.append(ChatMessage("user", INSISTENCE))
    system = [ChatMessage("system", text) for text in instructions if text]
    return tuple(
        ChatMessage(role, "\n\n".join(message.content for message in run))
        for role, run in groupby(system + talk, attrgetter("role"))
    )


def _latest_that_fit(turn: Turn, chars_left: int) -> Iterator[ChatMessage]:
    for said in turn.looking_back():
        text = turn.text_of(said)
        chars_left -= len(text)
        if chars_left < 0:
            return
        if text:
            yield ChatMessage("assistant" if said.by_agent else "user", text)
