"""Agreement with what was recorded from Node.js and from the gateway."""

import json
from pathlib import Path

import pytest

from harness.patterns import Pattern, searchable


def recorded(name):
    lines = Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
    return [tuple(json.loads(line).values()) for line in lines]


RESULTS = recorded("javascript-regex.jsonl")
VALID = [line for line in RESULTS if line[2] != "invalid"]


@pytest.mark.parametrize(("source", "verdict"), recorded("pattern-verdicts.jsonl"))
def test_verdict_is_the_gateways(source, verdict):
    pattern = Pattern(source)
    assert pattern.verdict == verdict
    assert (pattern.problem is None) == (verdict == "accepted")


@pytest.mark.parametrize(("source", "text", "expected"), VALID)
def test_search_is_javascripts_test(source, text, expected):
    pattern = Pattern(source)
    assert pattern.search(text) is expected
    assert bool(pattern.matching([searchable(text)])) is pattern.search(searchable(text))


@pytest.mark.parametrize("source", [source for source, _, expected in RESULTS if expected == "invalid"])
def test_what_javascript_rejects_is_ignored(source):
    judged_first = {"c++": "unsafe", "cla*+w": "unsafe"}
    assert Pattern(source).verdict == judged_first.get(source, "invalid")
