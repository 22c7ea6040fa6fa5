"""Findings about an agent that is awake: whether it may stay silent, and who can change its mode."""

from collections.abc import Iterator

from harness.analysis.check.finding import Finding
from harness.analysis.check.groups import served_groups
from harness.config import Settings
from harness.messages import Header
from harness.pipeline.admission import refusal
from harness.pipeline.commands import may_set_activation
from harness.pipeline.people import Directory, Person

_UNLISTED_NUMBER = "+00000"


def findings(settings: Settings, bot_number: str | None) -> Iterator[Finding]:
    yield from _silence_refused(settings)
    yield from _no_one_can_switch(settings, bot_number)


def _silence_refused(settings: Settings) -> Iterator[Finding]:
    if not settings.profile.requires_reply or settings.allows_silence.value:
        return
    modes = (settings.activation(chat.id) for chat in served_groups(settings))
    if always := next((mode for mode in modes if mode.value == "always"), None):
        yield Finding(
            "warning",
            settings.allows_silence.key,
            f"{always.key} is false, so the agent is always on, and {settings.profile.name} requires a reply "
            "to every message. Each NO_REPLY costs a second model call, then sends the group a notice.",
            f'Set {settings.allows_silence.key} to "allow".',
        )


def _no_one_can_switch(settings: Settings, bot_number: str | None) -> Iterator[Finding]:
    groups = served_groups(settings)
    anyone = {_UNLISTED_NUMBER, *settings.group_senders.numbers, *settings.allow_from.numbers}
    anyone |= settings.command_owners.numbers

    def admitted(numbers: set[str]) -> list[Person]:
        people = (Directory(Header()).person(number, None) for number in sorted(numbers))
        return [who for who in people if any(refusal(settings, chat, who) is None for chat in groups)]

    if not admitted(anyone):
        return  # there is an error that says so
    # A bot whose number is unknown gets the benefit of the doubt: it may be anyone.
    owners = {owner for own in ([bot_number] if bot_number else anyone) for owner in settings.owners(own)}
    heard = admitted(owners)
    if not owners:
        key, cause = settings.allow_from.key, "the owners are the numbers in allowFrom, and it has none"
        fix = "Add your own number to it."
    elif not heard:
        key, cause = settings.group_senders.key, "no owner is admitted in groups"
        fix = f"Put your own number both here and in {settings.allow_from.key}."
    elif not any(may_set_activation(settings, owner) for owner in heard):
        key, cause = settings.command_owners.key, f"{settings.profile.name} needs an owner in this list"
        fix = f"Put your own number both here and in {settings.allow_from.key}."
    else:
        return
    yield Finding("warning", key, f"No one can use /activation: {cause}.", fix)
