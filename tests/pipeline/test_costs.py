"""The token estimate. `tests/conformance/` holds it against the sizes of real requests."""

import pytest

from harness import Answer, CostModel, HarnessError
from harness.runs.run import result_of
from tests.support import ALWAYS, OTHER_GROUP, Spy, after, config, play, say

PINGS = [f"nova {number}" for number in range(4)]


def by_character(**sizes):
    return CostModel(**{"fixed_chars": 1000, "turn_chars": 100, "chars_per_token": 1, **sizes})


def input_tokens(messages, **options):
    return play(messages, **options).turns["input_tokens"].tolist()


def cached_tokens(run):
    return [turn.usage.estimated_cached_tokens for turn in result_of(run).record.turns]


def test_a_silent_turn_costs_as_much_input():
    turns = play(["hello"], config({"groups": ALWAYS}), responder=Spy("NO_REPLY")).turns
    assert turns["input_tokens"].item() > 12_000


def test_a_second_call_is_paid_for_again():
    (once,), (twice,) = (
        input_tokens(["nova"], profile="2026.9", responder=Spy(a)) for a in ("Hi", "NO_REPLY")
    )
    assert twice >= 2 * once


@pytest.mark.parametrize(
    ("sizes", "extra"), [({"fixed_chars": 1500}, [500, 500]), ({"turn_chars": 110}, [10, 20])]
)
def test_the_sizes_can_be_set(sizes, extra):
    base, raised = (input_tokens(PINGS[:2], cost_model=by_character(**given)) for given in ({}, sizes))
    assert [more - less for less, more in zip(base, raised, strict=True)] == extra


@pytest.mark.parametrize(("profile", "later"), [("documented", 400), ("2026.9", 0)])
def test_history_is_paid_for_as_long_as_it_is_visible(profile, later):
    short, long = (
        input_tokens([chatter, *PINGS[:2]], profile=profile, cost_model=by_character())
        for chatter in ("x", "x" * 401)
    )
    assert (long[0] - short[0], long[1] - short[1]) == (400, later)


def test_a_full_session_is_compacted_and_its_lines_are_no_longer_visible():
    spy = Spy()
    tokens = input_tokens(PINGS, responder=spy, cost_model=by_character(compact_at_tokens=1350))
    assert tokens[0] < tokens[1] < 1350
    assert tokens[2:] == tokens[:2]
    assert spy.remembered() == [PINGS[2], "Sure."]


def test_by_default_a_session_is_compacted_at_200_000_tokens():
    tokens = input_tokens([f"nova {'x' * 40_000} {number}" for number in range(25)])
    assert 185_000 < max(tokens) < 200_000
    assert tokens[-1] < max(tokens)


@pytest.mark.parametrize(
    ("minutes", "sizes", "is_warm"), [(5, {}, True), (6, {}, False), (6, {"cache_minutes": 60}, True)]
)
def test_input_is_cached_only_soon_after_the_sessions_previous_call(minutes, sizes, is_warm):
    run = play(["nova", say("nova again", time=after(minutes=minutes))], cost_model=CostModel(**sizes))
    assert cached_tokens(run) == [0, run.turns["input_tokens"][0] if is_warm else 0]


def test_another_sessions_call_warms_no_cache():
    assert cached_tokens(play(["nova", say("nova", chat=OTHER_GROUP)])) == [0, 0]


def test_a_servers_counts_take_the_place_of_the_estimate():
    turns = play(PINGS[:2], responder=Spy(Answer("Hi", input_tokens=70, output_tokens=3), "x" * 40)).turns
    assert (turns["input_tokens"][0], turns["output_tokens"].tolist()) == (70, [3, 10])


@pytest.mark.parametrize("sizes", [{"chars_per_token": 0}, {"fixed_chars": -1}, {"cache_minutes": -1}])
def test_impossible_sizes_are_refused(sizes):
    with pytest.raises(HarnessError, match="CostModel"):
        CostModel(**sizes)
