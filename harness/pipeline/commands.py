"""Slash commands: who may give one, and what it does."""

from collections.abc import Mapping, Sequence

from harness.config import Settings
from harness.pipeline.command_syntax import Command
from harness.pipeline.people import Person
from harness.pipeline.sessions import Session
from harness.profiles import Profile

# Each level, with the other spellings that a release accepts for it.
_VERBOSE_LEVELS = {
    "off": ("false", "no"),
    "on": ("true", "yes", "minimal"),
    "full": ("all", "everything"),
}
_THINKING_LEVELS = {
    "off": (),
    "minimal": ("min", "think"),
    "low": ("on", "enable", "enabled", "thinkhard", "think-hard"),
    "medium": ("mid", "med", "harder", "thinkharder", "think-harder"),
    "high": ("highest", "ultrathink", "thinkhardest"),
    "xhigh": ("x-high", "extrahigh", "extra-high"),
    "adaptive": ("auto",),
}


def may_command(settings: Settings, sender: Person, bot_number: str | None, *, is_group: bool) -> bool:
    """Whether this sender's commands take effect, once they are heard."""
    profile, named = settings.profile, settings.command_owners
    is_owner = sender.number in settings.owners(bot_number)
    if not profile.reads_command_owners:
        return is_owner
    is_listed = is_owner or (is_group and settings.group_senders.admits(sender.number))
    if named.is_wildcard and profile.command_owners_may_be_anyone:
        return is_listed
    if named.numbers:
        return is_listed and sender.number in named.numbers
    if settings.allow_from.numbers and not settings.allow_from.is_wildcard:
        return is_owner
    return is_listed and profile.command_owners_may_be_anyone


def may_set_activation(settings: Settings, owner: Person) -> bool:
    profile, named = settings.profile, settings.command_owners
    if owner.number in named.numbers or not profile.reads_command_owners:
        return True
    return not profile.activation_needs_command_owner and (named.is_wildcard or not named.numbers)


def carry_out(command: Command, session: Session, profile: Profile) -> str | None:
    """Apply an owner's command to its session, and return what the gateway answers, if that is modelled."""
    match command.name, command.argument:
        case "activation", "mention" | "always" as mode if session.activation:
            session.set_activation("mention" if mode == "mention" else "always")
            return f"Activation is now {mode}."
        case "status", _:
            return f"Session: {session.key}" + (
                f"\nActivation: {session.activation}" if session.activation else ""
            )
        case "verbose", word if level := _level(word, _VERBOSE_LEVELS, profile):
            session.verbose = level
            return f"Verbose is now {level}."
        case "think", word if level := _level(word, _THINKING_LEVELS, profile):
            session.thinking = level
            return f"Thinking is now {level}."
        case "new", _:
            session.start_anew()
            return "A new session has started."
        case "compact", _:
            session.transcript.forget()
            return "Earlier turns were replaced by a summary."
    return None


def _level(word: str, levels: Mapping[str, Sequence[str]], profile: Profile) -> str | None:
    for level, synonyms in levels.items():
        if word == level or (profile.knows_level_synonyms and word in synonyms):
            return level
    return None
