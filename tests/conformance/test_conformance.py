"""The harness against recordings of the real gateway.

Each folder here is a scenario: a config, a chat, and one trace for each release that played it.
"""

import json
from pathlib import Path
from typing import Any

import pandas as pd
import pytest

import harness

Facts = dict[str, Any]

TRACES = sorted(path for path in Path(__file__).parent.glob("*/*.jsonl") if path.name != "chat.jsonl")
# The recorder sees only that the agent wasn't called.
UNSEEN_OUTCOMES = ("dropped", "stored", "merged")


def rows(table: pd.DataFrame) -> list[Facts]:
    return [
        {str(column): None if pd.isna(value) else value for column, value in row.items()}
        for row in table.to_dict("records")
    ]


def scripted(scenario: Path):
    """The responder that the recorder's model was. A line with `by_tool` is answered through the message tool."""
    _, *lines = map(json.loads, (scenario / "chat.jsonl").read_bytes().splitlines())
    recorded = harness.RecordedResponder()
    return lambda turn: harness.Answer(recorded(turn), used_tool=lines[turn.seq].get("by_tool", False))


def replayed(scenario: Path, profile: str) -> list[Facts]:
    """What the harness did with each message, in a trace's terms."""
    run = harness.replay(
        harness.load_dataset(scenario / "chat.jsonl"),
        harness.load_config(scenario / "config.json5"),
        profile=profile,
        responder=scripted(scenario),
    )
    turns: dict[int, Facts] = {turn["seq"]: turn | {"history": []} for turn in rows(run.turns)}
    for line in rows(run.context):
        turns[line["seq"]]["history"].append([line["sender"], line["body"]])
    return [
        decision
        | turns.get(decision["seq"], {})
        | {"id": decision["message_id"]}
        | ({"outcome": "ignored"} if decision["outcome"] in UNSEEN_OUTCOMES else {})
        for decision in rows(run.decisions)
    ]


def checked_fields(recorded: Facts) -> set[str]:
    only_in_silence = set() if recorded["outcome"] == "silent" else {"typing", "notice"}
    return recorded.keys() - {"unchecked"} - only_in_silence


def comparable(facts: Facts, fields: set[str]) -> Facts:
    picked: Facts = {field: facts.get(field) for field in fields}
    if picked.get("reply"):
        picked["reply"] = picked["reply"].replace("*", "")  # the gateway rewrites Markdown emphasis
    return picked


def test_every_scenario_has_a_trace() -> None:
    scenarios = {chat.parent for chat in Path(__file__).parent.glob("*/chat.jsonl")}
    assert scenarios
    assert scenarios == {trace.parent for trace in TRACES}


@pytest.mark.parametrize("trace", TRACES, ids=lambda trace: f"{trace.parent.name}-{trace.stem}")
def test_harness_does_what_the_gateway_did(trace: Path) -> None:
    recording = [json.loads(line) for line in trace.read_bytes().splitlines()]
    replay = replayed(trace.parent, trace.stem)

    for recorded, actual in zip(recording, replay, strict=True):
        fields = checked_fields(recorded)
        assert comparable(actual, fields) == comparable(recorded, fields)


@pytest.mark.parametrize(
    ("scenario", "message_id", "promised"),
    [
        ("commands-from-members", "m10", {"reason": "activation_not_owner"}),  # behind a tap
        ("commands-from-members", "m15", {"reason": "command_not_owner"}),  # a directive behind a pattern
        ("commands-from-members", "m36", {"reason": "command"}),  # an owner left out of ownerAllowFrom
        ("commands-from-group-senders", "m18", {"reason": "command"}),  # /new with more words
        ("direct-open-to-all", "m2", {"reason": "direct_message"}),  # a LID with no known number
        ("direct-own-number", "m1", {"reply": "answer 1"}),
        ("routing-precedence", "m6", {"session_key": "agent:star:whatsapp:direct:+15555550101"}),
        ("silence-token-forms", "m23", {"reply": "HEARTBEAT_OK all fine"}),
    ],
)
def test_documented_profile_keeps_to_the_manual_where_a_release_does_not(
    scenario: str, message_id: str, promised: Facts
) -> None:
    replay = {facts["id"]: facts for facts in replayed(Path(__file__).parent / scenario, "documented")}

    assert comparable(replay[message_id], set(promised)) == promised
