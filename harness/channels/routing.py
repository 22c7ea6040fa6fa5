"""Which agent the bindings give a chat."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from harness.config import Settings, schema
from harness.config.settings import DEFAULT_ACCOUNT, agent_id_of

NO_AGENT = ""

_PEER_KINDS = {True: ("group", "channel"), False: ("direct", "dm")}
_ANY_PEER, _GUILD, _TEAM, _ACCOUNT, _ANY_ACCOUNT = range(10, 15)  # each fits less closely than any peer


class Peer(NamedTuple):
    """What a binding can name of a chat."""

    ids: Sequence[str]  # a thread's before that of its group
    is_group: bool
    guild: str | None = None


def agent_for(settings: Settings, peer: Peer, id_of: Callable[[str], str | None]) -> str:
    ranked = [
        (rank, position, agent_id_of(binding.agent_id, settings.profile))
        for position, binding in enumerate(settings.root.bindings)
        if (rank := _rank(settings, binding.match, peer, id_of)) is not None
    ]
    if ranked and ((agent_id := min(ranked)[2]) in settings.agents or not settings.agents):
        return agent_id
    return default_agent(settings)


def default_agent(settings: Settings) -> str:
    agents = settings.root.agents
    if agents.ownership == "explicit" and len(settings.agents) > 1:
        named = agents.defaults.system_agent.agent_id
        agent_id = agent_id_of(named, settings.profile) if named else NO_AGENT
        return agent_id if agent_id in settings.agents else NO_AGENT
    marked = (agent_id for agent_id, agent in settings.agents.items() if agent.value.default)
    return next(marked, next(iter(settings.agents), "main"))


def _rank(
    settings: Settings, match: schema.Match, peer: Peer, id_of: Callable[[str], str | None]
) -> int | None:
    """How closely a binding fits, lowest first; None if it doesn't apply."""
    account = (match.account_id or "").strip().lower() or DEFAULT_ACCOUNT
    if match.channel.strip().lower() != settings.channel or account not in ("*", settings.account_id):
        return None
    if match.roles or (match.guild_id and match.guild_id.strip() != peer.guild):
        return None  # a dataset doesn't hold anyone's roles
    if match.peer is None:
        if match.guild_id or match.team_id:  # nor its team, so that is taken to fit
            return _GUILD if match.guild_id else _TEAM
        return _ANY_ACCOUNT if account == "*" else _ACCOUNT
    if match.peer.kind.lower() not in _PEER_KINDS[peer.is_group]:
        return None
    written = match.peer.id.strip()
    forms = (written,) if settings.profile.binds_peer_as_written else (written, id_of(written))
    any_peer = _ANY_PEER if written == "*" and settings.profile.binds_wildcard_peer else None
    return next((rank for rank, peer_id in enumerate(peer.ids) if peer_id in forms), any_peer)
