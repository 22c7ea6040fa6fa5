"""The part of a config that serves a chat, so that advice changes nothing else."""

from collections import defaultdict
from collections.abc import Iterable

from harness.channels.channel import Channel
from harness.channels.chat import Chat
from harness.config.editing import Group, Scope
from harness.messages import Activation


def scope_of(channel: Channel, chats: Iterable[Chat]) -> Scope:
    """A group that admits no one gets no entry, since listing it could admit it."""
    groups = [chat for chat in chats if chat.is_served_group]
    modes: dict[tuple[str, ...], set[Activation]] = defaultdict(set)
    for chat in groups:
        senders = channel.senders(chat)
        if channel.group_refusal(chat) is None and (senders is None or senders.entries):
            modes[channel.own_entry(chat)].add(channel.activation(chat).value)
    agents = tuple(dict.fromkeys(chat.agent_id for chat in groups))
    return Scope(
        channel.settings, agents, tuple(Group(entry, frozenset(now)) for entry, now in modes.items())
    )
