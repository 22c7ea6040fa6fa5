"""The groups that a config can tell apart, which stand in for a chat."""

from harness.config import Settings
from harness.messages import Header
from harness.pipeline.people import Directory
from harness.pipeline.record import ChatRecord
from harness.pipeline.routing import route

GROUP_SUFFIX = "@g.us"
_ANY_OTHER_GROUP = f"0{GROUP_SUFFIX}"


def served_groups(settings: Settings) -> list[ChatRecord]:
    """Each admitted group that the config names, and one for all the rest if they are admitted too."""
    listed = settings.groups.value
    ids = [group for group in listed if group != "*"]
    if not listed or "*" in listed:
        peers = (binding.match.peer for binding in settings.root.bindings)
        ids += [peer.id.strip() for peer in peers if peer and peer.id.strip().endswith(GROUP_SUFFIX)]
        ids.append(_ANY_OTHER_GROUP)
    directory = Directory(Header())
    routed = (route(settings, directory, group) for group in dict.fromkeys(ids))
    return [chat for chat in routed if chat.is_group]
