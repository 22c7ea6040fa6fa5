"""Which keys to write so that a value holds everywhere.

`Config.replace` and the JSON5 offered for pasting are the same edits. Pasting can't delete a key, so an
edit overwrites every key that would otherwise win.
"""

import copy
import json
import operator
import re
from collections.abc import Iterator, Sequence
from typing import Any

from harness.config import blocks, schema
from harness.errors import ConfigError
from harness.messages import DEFAULT_CHANNEL
from harness.profiles import DOCUMENTED, Profile

KeyPath = tuple[str | int, ...]
Edits = dict[KeyPath, Any]

_GROUP_CHAT: KeyPath = ("messages", "groupChat")


def edits(
    root: schema.Root,
    *,
    profile: Profile = DOCUMENTED,
    mention_patterns: Sequence[str] | None = None,
    history_limit: int | None = None,
    activation: str | None = None,
    group_policy: str | None = None,
    allow_silence: bool = False,
    channel: str | None = None,
) -> Edits:
    channels = [channel] if channel else list(dict.fromkeys([DEFAULT_CHANNEL, *root.channels.written()]))
    found: Edits = {}
    if mention_patterns is not None:
        patterns = [mention_patterns] if isinstance(mention_patterns, str) else list(mention_patterns)
        found |= dict.fromkeys(_pattern_keys(root), patterns)
    if history_limit is not None:
        found |= dict.fromkeys(_limit_keys(root, profile, channels), _whole_number(history_limit))
    if activation is not None:
        if activation not in ("mention", "always"):
            raise ConfigError(f"activation must be 'mention' or 'always', not {activation!r}.")
        found |= dict.fromkeys(_activation_keys(root, channels), activation == "mention")
    if group_policy is not None:
        found |= {(*path, "groupPolicy"): group_policy for path, _ in _blocks(root, channels)}
    if allow_silence:
        found |= {("surfaces", name, "silentReply", "group"): "allow" for name in channels}
    return found


def apply(document: dict[str, Any], changes: Edits) -> dict[str, Any]:
    edited = copy.deepcopy(document)
    for (*parents, last), value in changes.items():
        node: Any = edited
        for step in parents:
            node = node[step] if isinstance(step, int) else node.setdefault(step, {})
        node[last] = value
    return edited


def snippet(root: schema.Root, document: dict[str, Any], changes: Edits) -> str:
    comment = "// Merge into openclaw.json, keeping your other keys.\n"
    if len(_agents(root)) > 1 and any(path[-1] == "mentionPatterns" for path in changes):
        comment += "// This sets the patterns of every agent. One that has another name needs its own.\n"
    start: dict[str, Any] = {}
    if any(path[:2] == ("agents", "list") for path in changes):
        start = {"agents": {"list": document["agents"]["list"]}}  # a list can only be written whole
        comment += "// Edit each agent in place: its other keys, such as workspace, aren't shown.\n"
    return comment + _json5(apply(start, changes))


def _json5(value: Any, indent: str = "") -> str:
    inner = indent + "  "
    if isinstance(value, dict) and value:
        names = [name if re.fullmatch(r"[A-Za-z]\w*", name) else json.dumps(name) for name in value]
        items = [f"{name}: {_json5(item, inner)}" for name, item in zip(names, value.values(), strict=True)]
        if len(one_line := "{ " + ", ".join(items) + " }") <= 64 and "\n" not in one_line:
            return one_line
        return "{\n" + "".join(f"{inner}{item},\n" for item in items) + indent + "}"
    if isinstance(value, list) and any(isinstance(item, dict) for item in value):
        return "[\n" + "".join(f"{inner}{_json5(item, inner)},\n" for item in value) + indent + "]"
    return json.dumps(value, ensure_ascii=False)


def _whole_number(value: int) -> int:
    try:
        return operator.index(value)  # accepts NumPy's integers too
    except TypeError:
        raise ConfigError(f"history_limit must be a whole number, not {value!r}.") from None


def _agents(root: schema.Root) -> list[tuple[KeyPath, schema.Agent]]:
    return [
        *((("agents", "list", at), agent) for at, agent in enumerate(root.agents.listed)),
        *((("agents", "entries", name), agent) for name, agent in root.agents.entries.items()),
    ]


def _blocks(root: schema.Root, channels: Sequence[str]) -> Iterator[tuple[KeyPath, blocks.Block]]:
    for channel in channels:
        yield ("channels", channel), root.channels.block(channel)
        for name, account in root.channels.block(channel).accounts.items():
            yield ("channels", channel, "accounts", name), account


def _pattern_keys(root: schema.Root) -> Iterator[KeyPath]:
    agents = _agents(root)
    with_own = [path for path, agent in agents if agent.group_chat.mention_patterns is not None]
    yield from ((*path, "groupChat", "mentionPatterns") for path in with_own)
    if not agents or len(with_own) < len(agents):
        yield (*_GROUP_CHAT, "mentionPatterns")


def _limit_keys(root: schema.Root, profile: Profile, channels: Sequence[str]) -> Iterator[KeyPath]:
    for path, agent in _agents(root):
        if agent.group_chat.history_limit is not None and profile.reads_agent_history_limit:
            yield (*path, "groupChat", "historyLimit")
    yield from (
        (*path, "historyLimit") for path, block in _blocks(root, channels) if block.history_limit is not None
    )
    # The channel's key is never introduced, because it also limits the turns that a session keeps.
    if any(root.channels.block(name).history_limit is None for name in channels):
        yield (*_GROUP_CHAT, "historyLimit")


def _activation_keys(root: schema.Root, channels: Sequence[str]) -> Iterator[KeyPath]:
    for path, block in _blocks(root, channels):
        entries = block.mode_entries(is_account="accounts" in path)
        yield from ((*path, *entry, "requireMention") for entry in entries)
