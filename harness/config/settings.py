"""Which key wins: a config, read as one profile reads it, for the account that is played."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from pydantic.alias_generators import to_camel

from harness.config import schema
from harness.config.config import Config
from harness.messages import Activation, phone_number
from harness.patterns import Pattern, name_patterns
from harness.profiles import Profile

T_co = TypeVar("T_co", covariant=True)
T = TypeVar("T")

CHANNEL = "channels.whatsapp"
DEFAULT_ACCOUNT = "default"
DEFAULT_HISTORY_LIMIT = 50

_LONGEST_ID = 64
_PLAIN_ID = re.compile(rf"[a-z0-9][a-z0-9_-]{{0,{_LONGEST_ID - 1}}}")
_NOT_IN_AN_ID = re.compile(r"[^a-z0-9_-]+")


@dataclass(frozen=True, slots=True)
class Setting(Generic[T_co]):
    """A value, and the key that a user would edit to change it."""

    value: T_co
    key: str


@dataclass(frozen=True, slots=True)
class Allowlist:
    key: str
    entries: tuple[str, ...]
    numbers: frozenset[str]

    @classmethod
    def of(cls, setting: Setting[list[str] | None]) -> "Allowlist":
        entries = tuple(entry.strip() for entry in setting.value or ())
        return cls(setting.key, entries, frozenset(filter(None, map(phone_number, entries))))

    @property
    def is_wildcard(self) -> bool:
        return "*" in self.entries

    def admits(self, number: str | None) -> bool:
        return self.is_wildcard or number in self.numbers


class Settings:
    def __init__(self, config: Config, profile: Profile) -> None:
        self.config = config
        self.profile = profile
        self.root = root = config.root
        self.account_id, self._account_key, self._account = _played_account(config)
        self.agents = _agents_by_id(root.agents, profile)

        self.enabled: Setting[bool] = self.channel("enabled", True)
        self.group_policy: Setting[schema.GroupPolicy] = self._group_policy()
        self.dm_policy: Setting[str | None] = self._dm_policy()
        self.groups: Setting[dict[str, schema.GroupEntry]] = self.channel("groups", {})
        self.allow_from = Allowlist.of(self.channel("allow_from"))
        self.group_allow_from = Allowlist.of(self.channel("group_allow_from"))
        falls_back = self.allow_from.entries and not self.group_allow_from.entries
        self.group_senders = self.allow_from if falls_back else self.group_allow_from
        self.command_owners = Allowlist.of(Setting(root.commands.owner_allow_from, "commands.ownerAllowFrom"))
        self.self_chat_mode: bool = self.channel("self_chat_mode", False).value

        inbound = root.messages.inbound
        self.debounce_ms = _first_set(
            [(inbound.by_channel.whatsapp, "messages.inbound.byChannel.whatsapp")],
            Setting(inbound.debounce_ms or 0, "messages.inbound.debounceMs"),
        )
        turns_kept = (
            self.channel("history_limit").value
            if profile.account_limits_turns
            else root.channels.whatsapp.history_limit
        )
        self.turns_kept: int | None = turns_kept or None
        self.reset = root.session.reset or (schema.Reset() if profile.resets_daily_by_default else None)
        self.typing_mode = root.agents.defaults.typing_mode
        silent_reply = root.surfaces.whatsapp.silent_reply.group or root.agents.defaults.silent_reply.group
        self.allows_silence = Setting(silent_reply == "allow", "surfaces.whatsapp.silentReply.group")

    def channel(self, field: str, default: Any = None) -> Setting[Any]:
        """A key of the channel, unless the account's block overrides it."""
        own = getattr(self._account, field, None)
        shared = getattr(self.root.channels.whatsapp, field)
        return _first_set(
            [(own, f"{self._account_key}.{to_camel(field)}")],
            Setting(default if shared is None else shared, f"{CHANNEL}.{to_camel(field)}"),
        )

    def owners(self, bot_number: str | None) -> frozenset[str]:
        return self.allow_from.numbers if self.allow_from.entries else frozenset(filter(None, [bot_number]))

    def agent(self, agent_id: str) -> Setting[schema.Agent]:
        return self.agents.get(agent_id) or Setting(schema.Agent(), "agents.list[0]")

    def activation(self, group: str) -> Setting[Activation]:
        """The mode that a group has until `/activation` sets one."""
        groups = self.groups.value
        listed = [name for name in (group, "*") if name in groups]
        required = _first_set(
            ((groups[name].require_mention, f"{self.groups.key}.{name}.requireMention") for name in listed),
            Setting(True, f"{self.groups.key}.{listed[0] if listed else '*'}.requireMention"),
        )
        return Setting("mention" if required.value else "always", required.key)

    def pattern_entries(self, agent_id: str) -> Setting[list[str] | None]:
        """The configured patterns as written, or None where the agent's identity stands in."""
        agent = self.agent(agent_id)
        return _first_set(
            [(agent.value.group_chat.mention_patterns, f"{agent.key}.groupChat.mentionPatterns")],
            Setting(self.root.messages.group_chat.mention_patterns, "messages.groupChat.mentionPatterns"),
        )

    def patterns(self, agent_id: str) -> list[Pattern]:
        """The agent's patterns, with those that the gateway ignores."""
        entries = self.pattern_entries(agent_id).value
        if entries is not None:
            return [Pattern.from_config(entry) for entry in entries]
        identity = self.agent(agent_id).value.identity
        return name_patterns(identity.name, identity.emoji, self.profile.name_edges)

    def working_patterns(self, agent_id: str) -> list[Pattern]:
        return [pattern for pattern in self.patterns(agent_id) if pattern.verdict == "accepted"]

    def is_nameless(self, agent_id: str) -> bool:
        """Whether the agent has neither a list of patterns, even an empty one, nor an identity."""
        return self.pattern_entries(agent_id).value is None and not self.patterns(agent_id)

    def history_limit(self, agent_id: str) -> Setting[int]:
        agent, channel = self.agent(agent_id), self.channel("history_limit")
        on_agent = agent.value.group_chat.history_limit if self.profile.reads_agent_history_limit else None
        shared = self.root.messages.group_chat.history_limit
        limit = _first_set(
            [(on_agent, f"{agent.key}.groupChat.historyLimit"), (channel.value, channel.key)],
            Setting(DEFAULT_HISTORY_LIMIT if shared is None else shared, "messages.groupChat.historyLimit"),
        )
        return Setting(min(limit.value, self.profile.most_pending or limit.value), limit.key)

    def response_prefix(self, agent_id: str, *, is_self_chat: bool = False) -> str:
        prefix: str | None = self.channel("response_prefix", self.root.messages.response_prefix).value
        if prefix is None:
            prefix = "auto" if is_self_chat else ""
        if prefix != "auto":
            return prefix
        name = (self.agent(agent_id).value.identity.name or "").strip()
        return f"[{name}]" if name else ""

    def is_self_chat(self, peer: str, bot_number: str | None) -> bool:
        """Whether a direct chat is taken to be the owner's own, where replies need the bot's name on them."""
        if self.profile.name_prefix_by_default != "self_chat_mode":
            return self.profile.name_prefix_by_default == "own_chat" and peer == bot_number
        mode: bool = self.channel("self_chat_mode", bot_number in self.allow_from.numbers).value
        return mode

    def _group_policy(self) -> Setting[schema.GroupPolicy]:
        if self._account is not None and not self.profile.account_inherits_group_policy:
            return Setting(self._account.group_policy or "allowlist", f"{self._account_key}.groupPolicy")
        return self.channel("group_policy", "allowlist")

    def _dm_policy(self) -> Setting[str | None]:
        if self._account is not None and not self.profile.account_inherits_dm_policy:
            return Setting(self._account.dm_policy, f"{self._account_key}.dmPolicy")
        return self.channel("dm_policy")


def agent_id_of(written: str, profile: Profile) -> str:
    agent_id = written.strip().lower()
    if not profile.slugs_agent_ids or _PLAIN_ID.fullmatch(agent_id):
        return agent_id
    return _NOT_IN_AN_ID.sub("-", agent_id).strip("-")[:_LONGEST_ID] or "main"


def _first_set(candidates: Iterable[tuple[T | None, str]], otherwise: Setting[T]) -> Setting[T]:
    return next((Setting(value, key) for value, key in candidates if value is not None), otherwise)


def _played_account(config: Config) -> tuple[str, str, schema.Account | None]:
    channel = config.root.channels.whatsapp
    written = {name.lower(): name for name in channel.accounts}
    for wanted in (config.account, channel.default_account, DEFAULT_ACCOUNT, *written):
        if name := written.get((wanted or "").lower()):
            return name.lower(), f"{CHANNEL}.accounts.{name}", channel.accounts[name]
    return DEFAULT_ACCOUNT, CHANNEL, None


def _agents_by_id(agents: schema.Agents, profile: Profile) -> dict[str, Setting[schema.Agent]]:
    named = [(agent.id or "main", agent, f"agents.list[{at}]") for at, agent in enumerate(agents.listed)]
    named += [(name, agent, f"agents.entries.{name}") for name, agent in agents.entries.items()]
    by_id: dict[str, Setting[schema.Agent]] = {}
    for name, agent, key in named:
        by_id.setdefault(agent_id_of(name, profile), Setting(agent, key))
    return by_id
