"""Configs that find out how a release behaves."""

from collections.abc import Iterator
from functools import reduce
from typing import Any


def _agent(**keys: Any) -> dict[str, Any]:
    return {"agents": {"list": [{"id": "club", **keys}]}}


def _binding(agent_id: str, **keys: Any) -> dict[str, Any]:
    return {"bindings": [{"agentId": agent_id, "match": {"channel": "discord"}, **keys}]}


# For each rule, a config that breaks it and no other. A release that refuses the config enforces the rule.
BREAKING = {
    "binding_names_an_agent": _agent() | _binding("work"),
    "binding_to_main_needs_that_agent": _agent() | _binding("main"),
    "main_is_the_agent_when_none_is_listed": _binding("work"),
    "broadcast_names_agents": _agent() | {"broadcast": {"1@g.us": ["work"]}},
    "default_roles_name_agents": {"agents": {"defaults": {"heartbeat": {"agentId": "work"}}}},
    "agents_have_one_owner": {"agents": {"list": [{"id": "club"}, {"id": "work"}]}},
    "agents_can_be_keyed": _agent(id="Book Club"),
    "avatar_is_in_the_workspace": _agent(identity={"avatar": "~/owl.png"}),
    "heartbeat_has_a_duration": _agent(heartbeat={"every": "hourly"}),
    "active_hours_start_at_a_time": _agent(heartbeat={"activeHours": {"start": "8am"}}),
    "active_hours_end_at_a_time": _agent(heartbeat={"activeHours": {"end": "8pm"}}),
    "retention_is_a_duration": {"session": {"maintenance": {"pruneAfter": "soon"}}},
    "retention_is_not_zero": {"session": {"maintenance": {"pruneAfter": "0d"}}},
    "disk_limit_is_a_size": {"session": {"maintenance": {"maxDiskBytes": "plenty"}}},
    "decision_model_has_a_provider": _agent(decisionModel="small"),
    "sandbox_is_off_the_hosts_network": _agent(sandbox={"docker": {"network": "host"}}),
    "sandbox_binds_are_absolute": _agent(sandbox={"docker": {"binds": ["notes:/notes"]}}),
    "attachment_roots_are_absolute": {"channels": {"imessage": {"attachmentRoots": ["photos"]}}},
    "activity_has_an_address": {"channels": {"discord": {"activityUrl": "our stream"}}},
    "channels_exist": {"channels": {"pigeon": {}}},
    "heartbeat_goes_to_a_channel": _agent(heartbeat={"target": "pigeon"}),
    "memory_plugin_exists": {"plugins": {"slots": {"memory": "elephant"}}},
    "broadcast_options_name_a_channel": _agent() | {"broadcast": {"1@g.us": {"agents": ["club"]}}},
    "agents_have_their_own_folders": {
        "agents": {
            "list": [{"id": "club", "default": True, "agentDir": "/a"}, {"id": "work", "agentDir": "/a"}]
        }
    },
    "exec_has_one_policy": _agent(tools={"exec": {"mode": "full", "security": "deny"}}),
    "tools_have_one_allowlist": _agent(tools={"allow": ["read"], "alsoAllow": ["write"]}),
    "acp_binding_has_a_peer": _binding("main", type="acp"),
    "direct_policy_has_senders": {"channels": {"telegram": {"dmPolicy": "open"}}},
    "webhook_has_a_secret": {"channels": {"slack": {"mode": "http"}}},
}

_LONG_GONE = {
    "routing.allowFrom": ["+15555550101"],
    "routing.groupChat.historyLimit": 7,
    "routing.groupChat.mentionPatterns": ["nova"],
    "routing.groupChat.requireMention": True,
    "routing.bindings": [],
    "routing.queue.mode": "collect",
    "identity.name": "Nova",
    "agent.workspace": "~/nova",
    "channels.telegram.requireMention": True,
    **{f"{channel}.allowFrom": ["*"] for channel in ("whatsapp", "telegram", "discord", "slack", "imessage")},
}


def older_than_any_release() -> Iterator[tuple[str, Any]]:
    """Keys that no described release accepts, but old configs and guides still have."""
    for key, value in _LONG_GONE.items():
        config = reduce(lambda inner, name: {name: inner}, reversed(key.split(".")), value)
        # These are migrated only into a channel's block that is already there.
        needs_channel = key in ("routing.allowFrom", "routing.groupChat.requireMention")
        yield key, config | {"channels": {"whatsapp": {}}} if needs_channel else config


def _channel(name: str, **keys: Any) -> dict[str, Any]:
    return {"channels": {name: keys}}


def _entries(ownership: str | None = None, **entries: Any) -> dict[str, Any]:
    return {"agents": {"entries": entries} | ({"ownership": ownership} if ownership else {})}


# Mistakes that people make, and sound configs that look like them.
EVERYDAY = [
    {},
    _channel("whatsapp", ackReaction={"emoji": "+", "group": "mentions"}),
    _channel("whatsapp", groups={"1@g.us": {"activation": "always"}}),
    _channel("whatsapp", groups={"1@g.us": {"allowFrom": ["+15555550102"]}}),
    _channel("whatsapp", debounceMs=2000),
    _channel("whatsapp", mentionPatterns=["nova"]),
    _channel("whatsapp", mentionPatterns={"mode": "deny", "allowIn": ["1@g.us"]}),
    _channel("whatsapp", historyLimit=None),
    _channel("whatsapp", allowFrom=[15555550101]),
    _channel(
        "whatsapp", allowFrom=["+15555550101"], dmPolicy="allowlist", accounts={"home": {"allowFrom": []}}
    ),
    _channel("whatsapp", requireMention=False),
    _channel("telegram", requireMention=False),
    _channel("telegram", groups={"-100": {"allowFrom": [7], "topics": {"2": {"agentId": "work"}}}}),
    _channel("telegram", streaming="partial", webhookUrl="https://example.org/hook"),
    _channel("discord", groupAllowFrom=["7"]),
    _channel("discord", guilds={"1": {"users": [7]}}),
    _channel("discord", guilds={"1": {"channels": {"2": {"allow": True}}}}),
    _channel("discord", dm={"policy": "open", "allowFrom": ["*"]}),
    _channel("slack", allowBots="mentions", channels={"C1": {"ignoreOtherMentions": True}}),
    _channel("slack", groups={"*": {"requireMention": True}}),
    _channel("imessage", groupAllowFrom=["chat_id:7"], groups={"7": {"requireMention": False}}),
    _channel("WhatsApp", groupPolicy="open"),
    {"routing": {"groupChat": {"mentionPatterns": ["nova"]}}},
    {"messages": {"groupChat": {"visibleReplies": True, "unmentionedInbound": "room_event"}}},
    {"session": {"reset": {"mode": "none"}, "resetTriggers": ["/fresh"], "scope": "global"}},
    {"agents": {"defaults": {"contextTokens": 9000, "heartbeat": {"every": "1h30m"}}}},
    {"agents": {"defaults": {"heartbeat": {"activeHours": {"start": "8:00", "end": "24:00"}}}}},
    {"agents": {"defaults": {"heartbeat": {"target": "pigeon"}}}},
    {"agents": {"list": []}},
    {"agents": {"list": [{"identity": {"name": "Nova"}}]}},
    {"agents": {"list": [{"id": "main"}, {"id": "main", "default": True}]}},
    {"agents": {"list": [{"id": "Main"}]}},
    {"agents": {"list": [{"id": "main"}], "entries": {"work": {}}}},
    {"agents": {"list": [{"id": "main"}, {"id": "work"}], "ownership": "explicit"}},
    _entries(),
    _entries("explicit"),
    _entries(main={}, work={}),
    _entries(main={"default": True}, work={}),
    _entries(main={"default": True}, work={"default": True}),
    _entries("explicit", main={}, work={}),
    _entries("explicit", main={"default": True}, work={}),
    _entries("explicit", Work={}, work={}),
    _entries(**{"book club": {}}),
    _entries(main={"id": "main"}),
    _entries(Work={}) | _binding("work"),
    _binding("main"),
    _binding("main", match={"channel": "whatsapp", "peer": {"kind": "dm", "id": "+15555550101"}}),
    _binding("main", match={"channel": "telegram", "peer": {"kind": "group", "id": -100}}),
    _binding("main", match={"peer": {"kind": "group", "id": "1@g.us"}}),
    {"broadcast": {"strategy": "parallel", "1@g.us": ["work"]}},
    {"plugins": {"entries": {"whatsapp": {"enabled": False}, "stranger": {}}, "deny": ["telegram"]}},
    {"plugins": {"entries": {"whatsapp": False}}},
]
