"""What a user must know about a config before any figure: above all, the keys that a replay leaves out."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from harness.config.blocks import Channels
from harness.config.draft import value_at
from harness.config.finding import Finding
from harness.config.places import KeyPath, is_within, key_of
from harness.config.selecting import find


@dataclass(frozen=True, slots=True)
class Notice:
    key: str
    problem: str
    fix: str
    channel: str | None = None  # the only one that it bears on

    def __str__(self) -> str:
        return f"{self.key} {self.problem} {self.fix}"

    def is_news(self, channel: str | None, refused: Iterable[Finding]) -> bool:
        """Whether it bears on this channel, and isn't of a key that the release rejects anyway."""
        is_said = any(is_within(self.key, finding.key) for finding in refused)
        return not is_said and (channel is None or self.channel in (None, channel))


class _Key(NamedTuple):
    pattern: str
    decides: str
    as_modelled: tuple[Any, ...] = ()  # values that change nothing


_ANYWHERE = (
    _Key("broadcast", "which other agents also get a group's messages"),
    _Key("accessGroups", "who is admitted by an accessGroup: entry"),
    _Key("agents.ownership", "whether a chat with no binding has an agent"),
    _Key("agents.entries|list.*.typingMode", "when typing shows"),
    _Key(
        "agents.entries|list.*.runtime.type",
        "what answers in place of the gateway's own agent",
        ("embedded",),
    ),
    _Key("bindings.*.session", "which chats share a session"),
    _Key("bindings.*.type", "what answers in place of the gateway's own agent", ("route",)),
    _Key(
        "channels.defaults.groupPolicy",
        "which groups are admitted where a channel doesn't say",
        ("allowlist",),
    ),
    _Key("channels.defaults.contextVisibility", "whose lines the agent is shown", ("all",)),
    _Key("channels.defaults.implicitMentions", "whether replies and threads ping"),
    _Key("channels.defaults.botLoopProtection", "when another bot stops being heard"),
    _Key("commands.allowFrom", "who may give commands"),
    _Key("commands.native", "whether the platform's own command menu works", (True, "auto")),
    _Key("commands.text", "whether typed commands work", (True,)),
    _Key("commands.useAccessGroups", "who may give commands", (True,)),
    _Key("messages.queue.*", "what becomes of a message that arrives during a turn"),
    _Key("plugins.enabled", "whether any channel runs", (True,)),
    _Key("session.scope", "which chats share a session", ("per-sender",)),
    _Key("session.groupScope", "whether groups share the main session", ("per-group",)),
    _Key("session.mainKey", "what the main session is called", ("main",)),
    _Key("session.identityLinks", "which direct chats share a session"),
    _Key(
        "session.resetTriggers", "which words start a new session", (["/new", "/reset"], ["/reset", "/new"])
    ),
    _Key("session.resetByType|resetByChannel|idleMinutes", "when a session starts again"),
    _Key("session.threadBindings.enabled", "whether a thread can be handed to another session", (False,)),
    _Key("session.typingMode", "when typing shows"),
    _Key("session.sendPolicy", "whether any reply is sent"),
)
_IN_A_BLOCK = (
    _Key("mentionPatterns", "in which groups patterns count"),
    _Key("contextVisibility", "whose lines the agent is shown", ("all",)),
    _Key("debounceMs", "which messages are merged", (0,)),
    _Key("implicitMentions", "whether replies and threads ping"),
    _Key("botLoopProtection", "when another bot stops being heard"),
    _Key("dangerouslyAllowNameMatching", "whether a name in a list admits anyone", (False,)),
    _Key("intents.messageContent", "whether the bot gets the text of messages", (True,)),
    _Key("dm.groupEnabled", "whether group DMs are admitted", (False,)),
    _Key("pluralkit.enabled", "who a proxied message is from", (False,)),
    _Key("replyToModeByChatType", "which answers open a thread"),
    _Key("thread.historyScope", "which lines a thread's turn is shown", ("thread",)),
    _Key("thread.inheritParent", "what a thread's session starts with", (False,)),
    _Key("thread.requireExplicitMention", "whether threads ping", (False,)),
    _Key("threadBindings.enabled", "whether a thread can be handed to another session", (False,)),
    _Key("commands.native", "whether the platform's own command menu works", (True, "auto")),
    _Key("errorPolicy", "whether the group is told of a failed turn", ("always",)),
    _Key("groups.*.errorPolicy", "whether the group is told of a failed turn", ("always",)),
    _Key("groups.*.topics.*.errorPolicy", "whether the group is told of a failed turn", ("always",)),
    _Key("guilds.*.slug", "which server an entry stands for"),
    _Key("guilds|channels.*.presenceEvents", "whether someone coming online wakes the agent"),
    _Key("presenceEvents", "whether someone coming online wakes the agent"),
    _Key("catchup.enabled", "whether late messages are heard", (False,)),
    _Key(
        "guilds.*.channels.*.autoThread",
        "whether an answer opens a thread, with a session of its own",
        (False,),
    ),
    _Key("guilds.*.channels.*.includeThreadStarter", "what a thread's first turn is shown", (True,)),
    _Key("channels.*.botLoopProtection", "when another bot stops being heard"),
)
_MODELLED_DM_SCOPES = (None, "main", "per-channel-peer")


def not_modelled(whole: dict[str, Any], kept: dict[str, Any]) -> Iterator[Notice]:
    """The keys that bear on groups, and that the schema hasn't kept."""
    names = "|".join(Channels.model_fields)
    holders = (f"channels.{names}", f"channels.{names}.accounts.*")
    in_blocks = (key._replace(pattern=f"{holder}.{key.pattern}") for holder in holders for key in _IN_A_BLOCK)
    for key in (*_ANYWHERE, *in_blocks):
        for path, value in find(whole, key.pattern, object):
            if value is not None and value not in key.as_modelled and value_at(kept, path) is None:
                yield _notice(whole, path, key.decides)
    for path, scope in find(whole, "session.dmScope", str):
        if scope not in _MODELLED_DM_SCOPES:
            yield _notice(whole, path, "which direct chats share a session")
    yield from _unlisted_plugins(whole, kept)
    yield from _roles(whole, holders)


def _roles(whole: dict[str, Any], blocks: Iterable[str]) -> Iterator[Notice]:
    entries = [f"{block}.{entry}" for block in blocks for entry in ("guilds.*", "guilds.*.channels.*")]
    for holder in (*entries, "bindings.*.match"):
        played = (
            "Everyone is taken to have one." if holder in entries else "The binding is taken not to match."
        )
        for path, _ in filter(lambda found: found[1], find(whole, f"{holder}.roles", list)):
            problem = f"is not modelled, since no chat shows who has a role. {played}"
            fix = "For exact results, replay a copy of the config that names users or channels instead."
            yield Notice(key_of(path), problem, fix, channel_at(whole, path))


def _unlisted_plugins(whole: dict[str, Any], kept: dict[str, Any]) -> Iterator[Notice]:
    allowed = {name.strip().lower() for _, name in find(whole, "plugins.allow.*", str)}
    for (_, channel), _ in find(kept, "channels.*") if allowed else ():
        if channel not in allowed:
            problem = f'is not modelled. It lacks "{channel}", which can keep that channel from running.'
            yield Notice("plugins.allow", problem, f'Add "{channel}" to it.', str(channel))


def channel_at(whole: dict[str, Any], path: KeyPath) -> str | None:
    """The one channel that a key bears on, if it has one."""
    if path[0] == "bindings" and len(path) > 1:
        named = find(value_at(whole, path[:2]), "match.channel", str)
        return next((name.strip().lower() for _, name in named), None)
    is_of_channel = path[0] in ("channels", "surfaces") and len(path) > 2 and path[1] in Channels.model_fields
    return str(path[1]) if is_of_channel else None


def _notice(whole: dict[str, Any], path: KeyPath, decides: str) -> Notice:
    problem = f"is not modelled. It decides {decides}."
    fix = "Results show the gateway as if it were unset, and hold exactly only if you remove it."
    return Notice(key_of(path), problem, fix, channel_at(whole, path))
