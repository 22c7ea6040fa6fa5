"""Cutting a whole `openclaw.json` down to the schema, with a notice for what a user would want to know.

Only key names are noted, never the values of dropped keys, so secrets go no further than this module.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin

from harness import limits
from harness.config import blocks, schema
from harness.files import check_size
from harness.spelling import within_edits


@dataclass(frozen=True, slots=True)
class Notice:
    key: str
    problem: str
    fix: str

    def __str__(self) -> str:
        return f"{self.key} {self.problem} {self.fix}"


_NOT_MODELLED: dict[type[blocks.Section], set[str]] = {
    schema.Root: {"broadcast"},
    schema.Commands: {"allowFrom"},
    schema.GroupChat: {"visibleReplies", "unmentionedInbound"},
    blocks.Block: {"mentionPatterns", "contextVisibility", "debounceMs"},
    schema.Session: {"resetByType", "resetByChannel", "idleMinutes", "typingMode", "groupScope", "mainKey"},
    schema.Binding: {"session"},
    schema.Agent: {"typingMode"},
}
_BY_CHANNEL = (dict[str, blocks.Count], dict[str, schema.Surface])
_MODELLED_DM_SCOPES = ("main", "per-channel-peer")
_REAL_LOOKALIKES = {"dmHistoryLimit", "scope"}  # the gateway's own keys, a letter or two from ours
_OFTEN_MISPLACED = {
    "mentionPatterns": "messages.groupChat, or an agent's groupChat",
    "requireMention": "channels.whatsapp.groups.<group id>",
    "historyLimit": "messages.groupChat",
    **dict.fromkeys(("groupPolicy", "allowFrom", "groupAllowFrom"), "channels.whatsapp"),
}
_VARIABLE = re.compile(r"\$(\$?)\{([A-Z_][A-Z0-9_]*)\}")


class Pruner:
    def __init__(self, variables: Mapping[str, str]) -> None:
        self.notices: list[Notice] = []
        self._variables = variables
        self._substituted = 0

    def prune(self, value: Any, kind: Any = schema.Root, key: str = "") -> Any:
        """What the schema declares of `value`. A value of the wrong shape is left for validation to name."""
        if get_origin(kind) in (Union, UnionType):
            kind = next(option for option in get_args(kind) if option is not NoneType)
        if isinstance(value, str):
            return self._substitute(value, kind, key)
        if isinstance(value, list) and get_origin(kind) is list:
            return [self.prune(item, get_args(kind)[0], f"{key}[{at}]") for at, item in enumerate(value)]
        if isinstance(value, dict) and get_origin(kind) in (dict, Mapping):
            return {
                name: self.prune({} if item is None else item, get_args(kind)[1], f"{key}.{name}")
                for name, item in value.items()
                if kind not in _BY_CHANNEL or (name in blocks.Channels.model_fields and item is not None)
            }
        if isinstance(value, dict) and isinstance(kind, type) and issubclass(kind, blocks.Section):
            noted = len(self.notices)
            section = self._section(value, kind, key)
            if kind is schema.Binding and _is_for_another_channel(section):
                del self.notices[noted:]
            return section
        return value

    def _section(self, value: dict[str, Any], kind: type[blocks.Section], key: str) -> dict[str, Any]:
        known = {field.alias or name: field.annotation for name, field in kind.model_fields.items()}
        kept = {}
        for name, item in value.items():
            if item is None:
                continue
            path = f"{key}.{name}".removeprefix(".")
            if any(name in _NOT_MODELLED.get(base, ()) for base in kind.__mro__) or (
                path == "session.dmScope" and item not in _MODELLED_DM_SCOPES
            ):
                self._note(path, "is not modelled.", "Results show the gateway as if it were unset.")
            elif name not in known:
                self._note_stranger(name, list(known), path)
            elif (pruned := self.prune(item, known[name], path)) is not None:
                kept[name] = pruned
        return kept

    def _note_stranger(self, name: str, known: list[str], path: str) -> None:
        if name in _OFTEN_MISPLACED:
            self._note(path, "has no effect there.", f"Move it to {_OFTEN_MISPLACED[name]}.")
        elif name not in _REAL_LOOKALIKES:
            for ours in known:
                if within_edits(name.lower(), ours.lower(), min(2, len(ours) // 4)):
                    self._note(path, "is not a key of the gateway.", f"Did you mean {ours}?")
                    return

    def _substitute(self, text: str, kind: Any, key: str) -> str | None:
        for escaped, name in _VARIABLE.findall(text):
            if not escaped and name not in self._variables:
                self._note(key, f"uses ${{{name}}}, which has no value.", "Set it in env.vars, or export it.")
                if kind is not str:
                    return None
        return _VARIABLE.sub(lambda use: self._value_of(use, key), text)

    def _value_of(self, use: re.Match[str], key: str) -> str:
        value = use[0][1:] if use[1] else self._variables.get(use[2], use[0])
        self._substituted += len(value)
        check_size(self._substituted, limits.CONFIG_BYTES, f"{key} with its variables")
        return value

    def _note(self, key: str, problem: str, fix: str) -> None:
        self.notices.append(Notice(key, problem, fix))


def _is_for_another_channel(binding: dict[str, Any]) -> bool:
    match = binding.get("match")
    channel = match.get("channel") if isinstance(match, dict) else None
    return isinstance(channel, str) and channel.strip().lower() not in blocks.Channels.model_fields
