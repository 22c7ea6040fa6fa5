"""What a user most likely meant by a key that the gateway doesn't have."""

from collections.abc import Iterable

from harness.config.places import KeyPath, key_of
from harness.spelling import within_edits

# Where each platform keeps what the others keep under `groups.<id>` and `groupAllowFrom`.
_GROUP_ENTRY = {"discord": "guilds.<server id>.channels.<channel id>", "slack": "channels.<channel id>"}
_SENDER_LIST = {"discord": "guilds.<server id>.users", "slack": "channels.<channel id>.users"}
_GROUP_LISTINGS = ("groups", "guilds", "channels")
_GROUP_CHAT = "messages.groupChat"


def nearest_spelling(name: str, known: Iterable[str]) -> str | None:
    slips = (ours for ours in known if within_edits(name.lower(), ours.lower(), min(2, len(ours) // 4)))
    return next(slips, None)


def meant_for(path: KeyPath) -> str | None:
    """The key that does what this one was written for, if it is a well-known mistake."""
    channel = path[1] if path[0] == "channels" and len(path) > 2 else None
    depth = 4 if channel and len(path) > 4 and path[2] == "accounts" else 2
    block = key_of(path[:depth]) if channel else "channels.<platform>"
    in_a_group = bool(channel) and len(path) > depth + 2 and path[depth] in _GROUP_LISTINGS
    entry = f"{block}.{_GROUP_ENTRY.get(str(channel), 'groups.<group id>')}"
    senders = f"{block}.{_SENDER_LIST.get(str(channel), 'groupAllowFrom')}"
    mode = f"{key_of(path[:-1]) if in_a_group else entry}.requireMention"
    meant = {
        "mentionPatterns": f"{_GROUP_CHAT}.mentionPatterns, or the same key in an agent's groupChat",
        "requireMention": mode,
        "activation": f"{mode}, which is false for always",
        "historyLimit": f"{_GROUP_CHAT}.historyLimit",
        "groupPolicy": f"{block}.groupPolicy",
        "groupAllowFrom": senders,
        # The channel's own allowFrom would also make each member an owner.
        "allowFrom": senders if in_a_group else f"{block}.allowFrom",
        "debounceMs": f"messages.inbound.byChannel.{channel or '<platform>'}",
    }
    if channel and len(path) == depth + 1:
        meant |= dict.fromkeys(_GROUP_LISTINGS, entry)
    return meant.get(str(path[-1]))
