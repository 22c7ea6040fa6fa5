"""What the config check needs to know of each platform. `traps.py` is the interface."""

from harness.channels.traps.discord import DiscordTraps
from harness.channels.traps.imessage import IMessageTraps
from harness.channels.traps.slack import SlackTraps
from harness.channels.traps.telegram import TelegramTraps
from harness.channels.traps.traps import Traps
from harness.channels.traps.whatsapp import WhatsAppTraps
from harness.channels.whatsapp.numbers import typed_number
from harness.config import Settings

__all__ = ["Traps", "traps_of", "typed_number"]

_TRAPS: dict[str, type[Traps]] = {
    "whatsapp": WhatsAppTraps,
    "telegram": TelegramTraps,
    "discord": DiscordTraps,
    "slack": SlackTraps,
    "imessage": IMessageTraps,
}


def traps_of(settings: Settings, bot_number: str | None = None) -> Traps:
    return _TRAPS[settings.channel](settings, bot_number)
