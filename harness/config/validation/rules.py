"""What a validator refuses beyond a key's own shape. A release's description names those that it enforces."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from harness.config.places import KeyPath, key_of
from harness.config.selecting import find
from harness.config.validation.rejection import Rejection, either
from harness.config.variables import has_variable

Rule = Callable[[dict[str, Any]], Iterator[Rejection]]
RULES: dict[str, Rule] = {}

_AGENT_ID = re.compile(r"[a-z0-9_][a-z0-9_-]{0,63}")
_NUMBER = r"[0-9]+(?:\.[0-9]+)?"
_DURATION = re.compile(rf"{_NUMBER}|(?:{_NUMBER}(?:ms|[smhd]))+", re.IGNORECASE)
_TIME_OF_DAY = re.compile(r"(?:[01][0-9]|2[0-3]):[0-5][0-9]")
_MAIN = "main"


def _rule(rule: Rule) -> Rule:
    RULES[rule.__name__] = rule
    return rule


def _in_agents(whole: dict[str, Any], pattern: str, kind: Any) -> Iterator[tuple[KeyPath, Any]]:
    for holder in ("defaults", "entries|list.*"):
        yield from find(whole, f"agents.{holder}.{pattern}", kind)


def _agents(whole: dict[str, Any]) -> list[tuple[KeyPath, str, dict[str, Any]]]:
    found = find(whole, "agents.entries|list.*")
    return [(path, str(agent.get("id", path[-1])), agent) for path, agent in found]


def _slug(agent_id: str) -> str:
    plain = agent_id.strip().lower()
    return re.sub(r"[^a-z0-9_-]+", "-", plain).strip("-")[:64] or _MAIN


def _accounts(whole: dict[str, Any]) -> Iterator[tuple[KeyPath, dict[str, Any]]]:
    """Each channel and each of its accounts, with what an account inherits."""
    for path, channel in find(whole, "channels.whatsapp|telegram|discord|slack|imessage"):
        yield path, channel
        for inner, account in find(channel, "accounts.*"):
            yield (*path, *inner), channel | account


def _unknown_agents(whole: dict[str, Any], uses: Iterator[tuple[KeyPath, str]]) -> Iterator[Rejection]:
    written = [agent_id for _, agent_id, _ in _agents(whole)] or [_MAIN]
    known = [_slug(agent_id) for agent_id in written]
    for path, agent_id in uses:
        if _slug(agent_id) not in known and not any(map(has_variable, written)):
            yield Rejection(path, "names no agent", f"Name {either(known)}, or add that agent.")


@_rule
def binding_names_an_agent(whole: dict[str, Any]) -> Iterator[Rejection]:
    if _agents(whole):
        uses = find(whole, "bindings.*.agentId", str)
        yield from _unknown_agents(whole, (use for use in uses if use[1] != _MAIN))


@_rule
def binding_to_main_needs_that_agent(whole: dict[str, Any]) -> Iterator[Rejection]:
    uses = find(whole, "bindings.*.agentId", str)
    yield from _unknown_agents(whole, (use for use in uses if use[1] == _MAIN))


@_rule
def main_is_the_agent_when_none_is_listed(whole: dict[str, Any]) -> Iterator[Rejection]:
    for pattern in () if _agents(whole) else ("bindings.*.agentId", "broadcast.*.*", "broadcast.*.agents.*"):
        yield from _unknown_agents(whole, find(whole, pattern, str))


@_rule
def broadcast_names_agents(whole: dict[str, Any]) -> Iterator[Rejection]:
    for pattern in ("broadcast.*.*", "broadcast.*.agents.*") if _agents(whole) else ():
        yield from _unknown_agents(whole, find(whole, pattern, str))


@_rule
def default_roles_name_agents(whole: dict[str, Any]) -> Iterator[Rejection]:
    yield from _unknown_agents(whole, find(whole, "agents.defaults.heartbeat|systemAgent.agentId", str))


@_rule
def agents_have_one_owner(whole: dict[str, Any]) -> Iterator[Rejection]:
    agents, key = _agents(whole), ("agents", "ownership")
    marked = [(*path, "default") for path, _, agent in agents if agent.get("default") is True]
    if (key, "explicit") not in find(whole, key_of(key), str):
        if len(agents) > 1 and not marked:
            fix = (
                'Give one agent `default: true`, or set this to "explicit" and bind each channel to an agent.'
            )
            yield Rejection(key, "is missing, though there are several agents and none is the default", fix)
        for path in marked[1:]:
            yield Rejection(path, "makes a second agent the default", "Leave it on one agent only.")
    elif marked:
        yield Rejection(marked[0], 'is set while agents.ownership is "explicit"', "Remove one of the two.")
    elif not agents:
        yield Rejection(key, 'is "explicit", but there is no agent', "Remove it, or add to agents.entries.")


@_rule
def agents_can_be_keyed(whole: dict[str, Any]) -> Iterator[Rejection]:
    if len(list(find(whole, "agents.entries|list", object))) > 1:
        yield Rejection(
            ("agents", "list"), "stands beside agents.entries", "Move its agents to agents.entries."
        )
    seen = set()
    for path, agent_id, _ in _agents(whole):
        if _slug(agent_id) in seen:
            yield Rejection(path, "has the id of an earlier agent", "Give each agent an id of its own.")
        elif path[1] == "list" and not (_AGENT_ID.fullmatch(agent_id) or has_variable(agent_id)):
            fix = "Use lower-case letters, digits, - and _ only, here and in its bindings."
            yield Rejection((*path, "id"), "can't be a key of agents.entries", fix)
        seen.add(_slug(agent_id))


@_rule
def avatar_is_in_the_workspace(whole: dict[str, Any]) -> Iterator[Rejection]:
    for path, avatar in _in_agents(whole, "identity.avatar", str):
        if re.match(r"(?i)~|\.\./|(?!https?://|data:)[a-z][a-z0-9+.-]+:", avatar.strip()):
            fix = "Give a path inside the agent's workspace, or an http(s) or data address."
            yield Rejection(path, "is outside the agent's workspace", fix)


@_rule
def times_are_readable(whole: dict[str, Any]) -> Iterator[Rejection]:
    kept_for = find(whole, "session.maintenance.pruneAfter|resetArchiveRetention", str)
    for path, duration in (*_in_agents(whole, "heartbeat.every", str), *kept_for):
        if duration and not _DURATION.fullmatch(duration.strip()):
            yield Rejection(path, "is not a duration", 'Write it as "30m", "1h30m" or "7d".')
    for path, time in _in_agents(whole, "heartbeat.activeHours.start|end", str):
        if time and not _TIME_OF_DAY.fullmatch(time) and (path[-1], time) != ("end", "24:00"):
            yield Rejection(path, "is not a time of day", 'Write it as "08:00" or "22:30".')


@_rule
def tools_have_one_allowlist(whole: dict[str, Any]) -> Iterator[Rejection]:
    for pattern in ("tools", "tools.byProvider|toolsBySender.*"):
        for path, tools in _in_agents(whole, pattern, dict):
            if tools.get("allow") and tools.get("alsoAllow"):
                yield Rejection((*path, "alsoAllow"), "stands beside allow", "Move its entries into allow.")


@_rule
def acp_binding_has_a_peer(whole: dict[str, Any]) -> Iterator[Rejection]:
    for path, binding in find(whole, "bindings.*"):
        peers = [peer for _, peer in find(binding, "match.peer.id", str) if peer.strip()]
        if binding.get("type") == "acp" and not peers:
            yield Rejection(
                (*path, "match", "peer"), "is missing from an ACP binding", "Add its kind and id."
            )


@_rule
def direct_policy_has_senders(whole: dict[str, Any]) -> Iterator[Rejection]:
    for path, block in _accounts(whole):
        older = block["dm"] if isinstance(block.get("dm"), dict) else {}
        policy, senders = (
            block.get("dmPolicy", older.get("policy")),
            block.get("allowFrom", older.get("allowFrom")),
        )
        entries = {str(entry).strip() for entry in senders} - {""} if isinstance(senders, list) else set()
        if any(map(has_variable, entries)):
            continue
        if policy == "open" and "*" not in entries:
            yield Rejection((*path, "allowFrom"), 'lacks "*", though dmPolicy is "open"', 'Add "*" to it.')
        elif policy == "allowlist" and not entries:
            fix = 'List who may write directly, or set dmPolicy to "pairing".'
            yield Rejection((*path, "allowFrom"), 'is empty, though dmPolicy is "allowlist"', fix)


@_rule
def webhook_has_a_secret(whole: dict[str, Any]) -> Iterator[Rejection]:
    for path, block in _accounts(whole):
        needs = {"webhookSecret": block.get("webhookUrl"), "signingSecret": block.get("mode") == "http"}
        for secret, is_needed in needs.items():
            if is_needed and not block.get(secret) and (len(path) == 2 or block.get("enabled") is not False):
                yield Rejection((*path, secret), "is missing, though messages come by webhook", "Add it.")
