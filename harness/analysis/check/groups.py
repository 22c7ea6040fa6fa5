"""The groups that a config can tell apart, which stand in for a chat."""

from harness.channels.chat import Chat
from harness.channels.whatsapp import WhatsApp
from harness.config import Settings
from harness.messages import Bot, Header

GROUP_SUFFIX = "@g.us"
_ANY_OTHER_GROUP = f"0{GROUP_SUFFIX}"


def whatsapp(settings: Settings, bot_number: str | None = None) -> WhatsApp:
    return WhatsApp(settings, Header(bot=Bot(bot_number)))


def served_groups(settings: Settings) -> list[Chat]:
    """Each admitted group that the config names, and one for all the rest if they are admitted too."""
    listed = whatsapp(settings).groups.value
    ids = [group for group in listed if group != "*"]
    if not listed or "*" in listed:
        peers = (binding.match.peer for binding in settings.root.bindings)
        ids += [peer.id.strip() for peer in peers if peer and peer.id.strip().endswith(GROUP_SUFFIX)]
        ids.append(_ANY_OTHER_GROUP)
    routed = (whatsapp(settings).chat(group) for group in dict.fromkeys(ids))
    return [chat for chat in routed if chat.is_group]
