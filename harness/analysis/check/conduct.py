"""Findings about an agent that is awake: whether it may stay silent, and who can change its mode."""

from collections.abc import Iterator

from harness.analysis.check.finding import Finding
from harness.analysis.check.groups import served_groups, whatsapp
from harness.channels.people import Person
from harness.config import Settings
from harness.messages import Message

_UNLISTED_NUMBER = "+00000"


def findings(settings: Settings, bot_number: str | None) -> Iterator[Finding]:
    yield from _silence_refused(settings)
    yield from _no_one_can_switch(settings, bot_number)


def _silence_refused(settings: Settings) -> Iterator[Finding]:
    if not settings.profile.requires_reply or settings.allows_silence.value:
        return
    modes = (whatsapp(settings).activation(chat) for chat in served_groups(settings))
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
    anyone = {_UNLISTED_NUMBER, *whatsapp(settings).group_senders.ids, *whatsapp(settings).allow_from.ids}
    anyone |= whatsapp(settings).command_owners.ids

    def admitted(numbers: set[str]) -> list[Person]:
        people = (whatsapp(settings).person(Message(number)) for number in sorted(numbers))
        return [
            who for who in people if any(whatsapp(settings).refusal(chat, who) is None for chat in groups)
        ]

    if not admitted(anyone):
        return  # there is an error that says so
    # A bot whose number is unknown gets the benefit of the doubt: it may be anyone.
    owners = {
        owner for own in ([bot_number] if bot_number else anyone) for owner in whatsapp(settings, own).owners
    }
    heard = admitted(owners)
    if not owners:
        key, cause = (
            whatsapp(settings).allow_from.key,
            "the owners are the numbers in allowFrom, and it has none",
        )
        fix = "Add your own number to it."
    elif not heard:
        key, cause = whatsapp(settings).group_senders.key, "no owner is admitted in groups"
        fix = f"Put your own number both here and in {whatsapp(settings).allow_from.key}."
    elif not any(whatsapp(settings).standing(groups[0], owner).may_set_activation for owner in heard):
        key, cause = (
            whatsapp(settings).command_owners.key,
            f"{settings.profile.name} needs an owner in this list",
        )
        fix = f"Put your own number both here and in {whatsapp(settings).allow_from.key}."
    else:
        return
    yield Finding("warning", key, f"No one can use /activation: {cause}.", fix)
