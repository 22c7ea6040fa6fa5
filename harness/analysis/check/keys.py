"""Findings about keys that don't take effect as they are written."""

from collections.abc import Iterator
from dataclasses import replace

from pydantic.alias_generators import to_camel

from harness.analysis.check.finding import Finding, as_typed
from harness.analysis.check.groups import served_groups
from harness.config import Settings
from harness.config.settings import agent_id_of

_GROUP_FIELDS = ("group_policy", "allow_from", "group_allow_from", "groups", "history_limit")


def findings(settings: Settings) -> Iterator[Finding]:
    for notice in settings.config.notices:
        yield Finding("warning", notice.key, f"{notice.key} {notice.problem}", notice.fix)
    yield from _overridden_by_account(settings)
    yield from _policy_not_inherited(settings)
    yield from _ignored_history_limits(settings)
    yield from _capped_history_limits(settings)
    yield from _bindings_to_no_agent(settings)


def _overridden_by_account(settings: Settings) -> Iterator[Finding]:
    for field in _GROUP_FIELDS:
        shared, winner = getattr(settings.root.channels.whatsapp, field), settings.of_account(field)
        if shared is not None and _unordered(winner.value) != _unordered(shared):
            yield Finding(
                "warning",
                winner.key,
                f"This overrides {settings.block_key}.{to_camel(field)}, "
                "which has no effect on this account.",
                "Make your changes here, or give both keys the same value.",
            )


def _unordered(value: object) -> object:
    return set(value) if isinstance(value, list) else value


def _policy_not_inherited(settings: Settings) -> Iterator[Finding]:
    policy, written = settings.group_policy, settings.of_account("group_policy")
    if written.value not in (None, policy.value):
        yield Finding(
            "warning",
            policy.key,
            f"On {settings.profile.name}, an account block without groupPolicy gets "
            f"{as_typed(policy.value)}, which overrides the channel's {as_typed(written.value)}.",
            f"Set it to {as_typed(written.value)} in the account block too.",
        )


def _ignored_history_limits(settings: Settings) -> Iterator[Finding]:
    for agent_id, agent in settings.agents.items():
        written, limit = agent.value.group_chat.history_limit, settings.history_limit(agent_id)
        key = f"{agent.key}.groupChat.historyLimit"
        if written is not None and limit.key != key:
            yield Finding(
                "warning",
                key,
                f"{settings.profile.name} ignores historyLimit on an agent. The limit is {limit.value:,}.",
                f"Remove it, and set {limit.key} to {written}.",
            )


def _capped_history_limits(settings: Settings) -> Iterator[Finding]:
    uncapped = Settings(settings.config, replace(settings.profile, most_pending=None))
    for chat in served_groups(settings):
        limit, written = settings.history_limit(chat.agent_id), uncapped.history_limit(chat.agent_id)
        if limit.value < written.value:
            yield Finding(
                "warning",
                limit.key,
                f"{settings.profile.name} keeps {limit.value} pending messages at most, not {written.value}.",
                f"Set it to {limit.value} or less.",
            )


def _bindings_to_no_agent(settings: Settings) -> Iterator[Finding]:
    for position, binding in enumerate(settings.root.bindings):
        if settings.agents and agent_id_of(binding.agent_id, settings.profile) not in settings.agents:
            yield Finding(
                "warning",
                f"bindings[{position}].agentId",
                f"There is no agent {as_typed(binding.agent_id)}. The default agent is played in its place, "
                "but a recent gateway refuses to start.",
                f"Name one of the agents: {', '.join(settings.agents)}.",
            )
