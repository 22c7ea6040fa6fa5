"""The words that the agent is given: a turn's prompt, and the group note."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from harness.messages import Activation, Group
from harness.pipeline.people import Directory, label
from harness.pipeline.record import Sighting

HISTORY_HEADING = "[Chat messages since your last reply - for context]"
CURRENT_HEADING = "[Current message - respond to this]"
LINE_PUNCTUATION = len(": \n")  # what a line of the prompt holds besides its sender and body


class Line(NamedTuple):
    sender: str
    body: str


def prompt_text(history: Sequence[Line], current: Line, *, ends_with_sender: bool) -> str:
    lines = [f"{line.sender}: {line.body}" for line in history]
    if lines:
        lines = [HISTORY_HEADING, *lines, "", CURRENT_HEADING]
    lines.append(f"{current.sender}: {current.body}")
    if ends_with_sender:
        lines.append(f"[from: {current.sender}]")
    return "\n".join(lines)


def note_text(mode: Activation, group: Group, directory: Directory, seen: Iterable[Sighting]) -> str:
    members = {directory.number(member) or member: directory.number(member) for member in group.members}
    members |= {sighting.number or sighting.name: label(sighting.name, sighting.number) for sighting in seen}
    labels = ", ".join(filter(None, members.values()))
    place = f'the WhatsApp group "{group.subject}"' if group.subject else "a WhatsApp group"
    lines = [f"You are in {place}."]
    if labels:
        lines.append(f"Members: {labels}.")
    if mode == "always":
        lines.append("Activation: always-on. You are shown every message, and most are not for you.")
        lines.append("Answer NO_REPLY, and nothing else, unless you have real value to add.")
    else:
        lines.append("Activation: trigger-only. You are shown a message when someone calls on you.")
    lines.append("Address the sender of the current message.")
    return "\n".join(lines)
