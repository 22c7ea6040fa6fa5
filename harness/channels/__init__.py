"""What each platform makes of a message. `channel.py` is the interface, and each platform has a module.

Nothing here touches pandas, files, the clock or the network.
"""

from harness.channels.channel import Channel
from harness.channels.discord import Discord
from harness.channels.imessage import IMessage
from harness.channels.slack import Slack
from harness.channels.telegram import Telegram
from harness.channels.whatsapp import WhatsApp
from harness.config import Settings
from harness.messages import Header

__all__ = ["CHANNELS", "Channel", "channel_of"]

CHANNELS: dict[str, type[Channel]] = {
    channel.name: channel for channel in (WhatsApp, Telegram, Discord, Slack, IMessage)
}


def channel_of(settings: Settings, header: Header) -> Channel:
    return CHANNELS[settings.channel](settings, header)
