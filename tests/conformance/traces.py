"""Replaying a scenario, and setting the result beside what the real gateway did.

Each folder here is a scenario: a config, a chat, and one trace for each release that played it.
"""

import json
import re
from functools import cache
from pathlib import Path

import pandas as pd

import harness

HERE = Path(__file__).parent
TRACES = sorted(path for path in HERE.glob("*/*.jsonl") if path.name != "chat.jsonl")
# The recorder sees only that the agent wasn't called.
UNSEEN_OUTCOMES = ("dropped", "stored", "merged")


def name_of(trace):
    return f"{trace.parent.name}/{trace.stem}"


def lines_of(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


@cache
def inputs(scenario):
    """The chat, the config, and the recorder's model, which uses the message tool on lines with `by_tool`."""
    _, *lines = lines_of(scenario / "chat.jsonl")
    recorded = harness.RecordedResponder()
    return (
        harness.load_dataset(scenario / "chat.jsonl"),
        harness.load_config(scenario / "config.json5"),
        lambda turn: harness.Answer(recorded(turn), used_tool=lines[turn.seq].get("by_tool", False)),
    )


@cache
def replayed(scenario, profile):
    """What the harness did with each message, in a trace's terms."""
    dataset, config, responder = inputs(scenario)
    run = harness.replay(dataset, config, profile=profile, responder=responder)
    turns = {turn["seq"]: turn | {"history": []} for turn in _rows(run.turns)}
    for line in _rows(run.context):
        turns[line["seq"]]["history"].append([line["sender"], line["body"]])
    return [
        decision
        | turns.get(decision["seq"], {})
        | {"id": decision["message_id"]}
        | ({"outcome": "ignored"} if decision["outcome"] in UNSEEN_OUTCOMES else {})
        for decision in _rows(run.decisions)
    ]


def disagreements(trace, profile=None):
    """For each message on which they differ, what the harness did and what the gateway did."""
    pairs = []
    for recorded, actual in zip(lines_of(trace), replayed(trace.parent, profile or trace.stem), strict=True):
        only_in_silence = set() if recorded["outcome"] == "silent" else {"typing", "notice"}
        fields = recorded.keys() - {"unchecked"} - only_in_silence
        pairs.append((comparable(actual, fields), comparable(recorded, fields)))
    return [(actual, recorded) for actual, recorded in pairs if actual != recorded]


def size_error(trace, profile=None):
    """How far the estimate for each turn's call is from the real request, over the whole trace."""
    real = estimated = 0
    for recorded, actual in zip(lines_of(trace), replayed(trace.parent, profile or trace.stem), strict=True):
        if "fixed_chars" in (sizes := recorded.get("unchecked", {})):
            real += sizes["fixed_chars"] + sizes["session_chars"]
            estimated += actual["input_tokens"] / actual["model_calls"] * harness.CostModel().chars_per_token
    return abs(estimated / real - 1) if real else 0


def comparable(facts, fields):
    picked = {field: facts.get(field) for field in fields}
    if picked.get("reply"):
        picked["reply"] = re.sub("[*`]", "", picked["reply"])  # the gateway rewrites Markdown
    return picked


def _rows(table):
    return [
        {str(column): None if pd.isna(value) else value for column, value in row.items()}
        for row in table.to_dict("records")
    ]
