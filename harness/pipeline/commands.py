"""Slash commands: what counts as one, who may give it, and what it does."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from harness.config import Settings
from harness.patterns import Pattern, trim
from harness.pipeline.people import Person
from harness.pipeline.sessions import Session

_ALIASES = {"v": "verbose", "t": "think", "thinking": "think", "reset": "new"}
_ACTIVE = ("activation", "status", "verbose", "think", "new", "compact")
_INERT = ("help", "commands", "model", "stop", "whoami", "usage", "reasoning")
_COMMAND = re.compile(rf"/({'|'.join([*_ALIASES, *_ACTIVE, *_INERT])})(?:[\s:](.*))?", re.DOTALL)
_LEADING_TAP = re.compile(r"\A@[0-9]+")
_VERBOSE_LEVELS = ("on", "off", "full")
_THINKING_LEVELS = ("off", "minimal", "low", "medium", "high", "xhigh", "adaptive")


@dataclass(frozen=True, slots=True)
class Command:
    name: str
    argument: str


def parse_command(searchable: str) -> Command | None:
    match = _COMMAND.fullmatch(searchable)
    if match is None:
        return None
    return Command(_ALIASES.get(match[1], match[1]), trim(trim(match[2] or "").removeprefix(":")))


def might_hold_command(searchable: str) -> bool:
    return "/" in searchable


def find_command(searchable: str, patterns: Sequence[Pattern]) -> Command | None:
    """The command that a message is, once what calls on the bot is removed from it."""
    for pattern in patterns:
        searchable = pattern.remove(searchable)
    return parse_command(trim(_LEADING_TAP.sub("", trim(searchable))))


def may_set_activation(settings: Settings, owner: Person) -> bool:
    return not settings.profile.activation_needs_command_owner or settings.command_owners.admits(owner.number)


def carry_out(command: Command, session: Session) -> str | None:
    """Apply an owner's command to its session, and return what the gateway answers, if that is modelled."""
    match command.name, command.argument:
        case "activation", "mention" | "always" as mode if session.activation:
            session.set_activation("mention" if mode == "mention" else "always")
            return f"Activation is now {mode}."
        case "status", _:
            return f"Session: {session.key}" + (
                f"\nActivation: {session.activation}" if session.activation else ""
            )
        case "verbose", level if level in _VERBOSE_LEVELS:
            session.verbose = level
            return f"Verbose is now {level}."
        case "think", level if level in _THINKING_LEVELS:
            session.thinking = level
            return f"Thinking is now {level}."
        case "new", _:
            session.start_anew()
            return "A new session has started."
        case "compact", _:
            session.transcript.forget()
            return "Earlier turns were replaced by a summary."
    return None
