"""Findings about an agent that is awake: whether the group hears it, and whether it may stay silent."""

from collections.abc import Iterator

from harness.channels.traps import Traps
from harness.config.finding import Finding


def findings(traps: Traps) -> Iterator[Finding]:
    yield from _silence_refused(traps)


def _silence_refused(traps: Traps) -> Iterator[Finding]:
    settings = traps.settings
    if not settings.profile.requires_reply or settings.allows_silence.value:
        return
    modes = (traps.channel.rules(chat).activation for chat in traps.served)
    if always := next((mode for mode in modes if mode and mode.value == "always"), None):
        yield Finding(
            "warning",
            settings.allows_silence.key,
            f"The agent is always on, by {always.key}, and {settings.profile.name} requires a reply to "
            "every message. Each NO_REPLY costs a second model call, then sends the group a notice.",
            f'Set {settings.allows_silence.key} to "allow".',
        )
