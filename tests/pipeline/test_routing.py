"""Agents, session keys, the session store and heartbeats."""

import json

import pytest

from harness import load_config
from tests.support import (
    ANA,
    BEN,
    GROUP,
    OTHER_GROUP,
    SESSION,
    Spy,
    after,
    config,
    in_every_profile,
    injected,
    outcomes,
    play,
    say,
    values,
)

AGENTS = {"list": [{"id": name} for name in ("main", "peer", "account", "any")]}


def agent_for_the_group(document, profile="documented"):
    return play(["nova"], document, profile).sessions["session_key"].item().split(":")[1]


def binding(agent, group=None, **match):
    peer = {"peer": {"kind": "group", "id": group}} if group else {}
    return {"agentId": agent, "match": {"channel": "whatsapp", **peer, **match}}


@pytest.mark.parametrize(
    ("agents", "expected"),
    [
        ({}, "main"),
        ({"list": [{"id": "First"}, {"id": "second"}]}, "first"),
        ({"list": [{"id": "first"}, {"id": "second", "default": True}]}, "second"),
        ({"entries": {"First": {}, "second": {}}}, "first"),
        ({"entries": {"first": {}, "second": {"default": True}}}, "second"),
    ],
)
def test_without_a_binding_the_default_agent_serves(agents, expected):
    assert agent_for_the_group(config(agents=agents)) == expected


@in_every_profile
@pytest.mark.parametrize(
    ("bindings", "expected"),
    [
        ([binding("any", accountId="*"), binding("account"), binding("Peer", GROUP)], "peer"),
        ([binding("any", accountId="*"), binding("account"), binding("peer", OTHER_GROUP)], "account"),
        ([binding("any", accountId="*"), binding("account", accountId="work")], "any"),
        ([binding("peer", GROUP), binding("any", GROUP)], "peer"),
        ([binding("peer", GROUP, channel="telegram")], "main"),
    ],
)
def test_the_closest_binding_wins_and_the_first_wins_a_tie(bindings, expected, profile):
    assert agent_for_the_group(config(agents=AGENTS, bindings=bindings), profile) == expected


def test_a_binding_without_an_account_is_for_the_default_account():
    bindings = [binding("account"), binding("any", accountId="*")]
    whatsapp = {"accounts": {"default": {}, "work": {}}}
    played = load_config(config(whatsapp, agents=AGENTS, bindings=bindings), account="work")
    assert agent_for_the_group(played) == "any"


@pytest.mark.parametrize(
    ("profile", "agent"), [("documented", "main"), ("2026.3", "main"), ("2026.9", "any")]
)
def test_whether_a_binding_for_any_peer_matches(profile, agent):
    assert agent_for_the_group(config(agents=AGENTS, bindings=[binding("any", "*")]), profile) == agent


@pytest.mark.parametrize(
    ("scope", "direct"),
    [(None, ["main"]), ("per-channel-peer", [f"whatsapp:direct:{ANA}", f"whatsapp:direct:{BEN}"])],
)
def test_session_keys(scope, direct):
    messages = ["nova", say("hi", ANA, chat=ANA), say("hi", BEN, chat="15555550102@s.whatsapp.net")]
    run = play(messages, config({"allowFrom": ["*"]}, session={"dmScope": scope}))
    assert run.sessions["session_key"].tolist() == [SESSION, *(f"agent:main:{key}" for key in direct)]


def test_nothing_done_in_one_session_changes_another():
    spy = Spy()
    here = ["chatter", "/activation always", "/verbose on", "/think high", "hello"]
    run = play([*here, say("hello", chat=OTHER_GROUP), say("nova", chat=OTHER_GROUP)], responder=spy)
    assert values(run.sessions[["activation", "verbose", "thinking"]].iloc[1]) == ["mention", None, None]
    assert (injected(run), spy.remembered()) == ([["chatter"], ["hello"]], [])


@in_every_profile
def test_the_store_holds_the_groups_that_had_a_turn_or_command(tmp_path, profile):
    commands = ["/activation always", "/verbose on", "/think high"]
    run = play([say("chatter", chat=OTHER_GROUP), *commands], profile=profile)
    run.save(tmp_path)
    assert json.loads((tmp_path / "agents/main/sessions/sessions.json").read_text()) == {
        SESSION: {
            "sessionId": run.sessions["session_id"].item(),
            "updatedAt": after(minutes=3).timestamp() * 1000,
            "groupActivation": "always",
            "verboseLevel": "on",
            "thinkingLevel": "high",
        }
    }


def test_each_agent_has_a_store_of_its_own(tmp_path):
    document = config(agents=AGENTS, bindings=[binding("peer", OTHER_GROUP)])
    play(["nova", say("nova", chat=OTHER_GROUP)], document).save(tmp_path)
    stores = {path.parts[-3]: list(json.loads(path.read_text())) for path in tmp_path.rglob("sessions.json")}
    assert stores == {"main": [SESSION], "peer": [f"agent:peer:whatsapp:group:{OTHER_GROUP}"]}


@in_every_profile
def test_a_heartbeat_runs_in_the_direct_session_and_is_skipped_for_a_group(profile):
    ticks = [say(sender="", chat=where, heartbeat=True) for where in (GROUP, ANA)]
    run = play(ticks, profile=profile, responder=Spy("HEARTBEAT_OK"))
    assert outcomes(run) == ["dropped", "silent"]
    assert run.sessions["session_key"].tolist() == ["agent:main:main"]
