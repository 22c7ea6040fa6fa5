"""Which agent and which session a chat belongs to."""

from harness.config import Settings, schema
from harness.config.settings import DEFAULT_ACCOUNT, agent_id_of
from harness.messages import phone_number
from harness.pipeline.people import Directory
from harness.pipeline.record import ChatRecord

_PEER_KINDS = {True: ("group", "channel"), False: ("direct", "dm")}


def route(settings: Settings, directory: Directory, chat: str) -> ChatRecord:
    number = directory.number(chat)
    is_group = number is None and not chat.endswith("@lid")
    peer = number or chat
    agent_id = _bound_agent(settings, peer, is_group) or default_agent(settings)
    if is_group:
        scope = f"whatsapp:group:{peer}"
    elif settings.root.session.dm_scope == "per-channel-peer":
        scope = f"whatsapp:direct:{peer}"
    else:
        scope = "main"
    return ChatRecord(peer, is_group, agent_id, f"agent:{agent_id}:{scope}")


def default_agent(settings: Settings) -> str:
    marked = (agent_id for agent_id, agent in settings.agents.items() if agent.value.default)
    return next(marked, next(iter(settings.agents), "main"))


def _bound_agent(settings: Settings, peer: str, is_group: bool) -> str | None:
    ranked = [
        (rank, position, agent_id_of(binding.agent_id, settings.profile))
        for position, binding in enumerate(settings.root.bindings)
        if (rank := _rank(settings, binding.match, peer, is_group)) is not None
    ]
    if not ranked:
        return None
    _, _, agent_id = min(ranked)
    return agent_id if agent_id in settings.agents or not settings.agents else None


def _rank(settings: Settings, match: schema.Match, peer: str, is_group: bool) -> int | None:
    """How closely a binding fits, lowest first; None if it doesn't apply."""
    account = (match.account_id or "").strip().lower() or DEFAULT_ACCOUNT
    if match.channel.strip().lower() != "whatsapp" or account not in ("*", settings.account_id):
        return None
    if match.peer is None:
        return 3 if account == "*" else 2
    if match.peer.kind.lower() not in _PEER_KINDS[is_group]:
        return None
    written = match.peer.id.strip()
    if written == peer or (not settings.profile.binds_peer_as_written and phone_number(written) == peer):
        return 0
    return 1 if written == "*" and settings.profile.binds_wildcard_peer else None
