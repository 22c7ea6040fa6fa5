"""Slips that are easy to make in a notebook get an error that says what was wanted."""

import pytest

import harness
from tests.support import Spy, chat, config

CHAT = chat("nova")


@pytest.mark.parametrize(
    ("slip", "cause"),
    [
        (lambda: harness.load_dataset(None), "not None"),
        (lambda: harness.load_dataset([{"text": "hi"}]), "DataFrame, not a value of type list"),
        (lambda: harness.load_dataset(CHAT, since=2026), "Write it as 2026-03-14"),
        (lambda: harness.replay(harness.load_config(config()), CHAT), "type Config"),
        (lambda: harness.replay(CHAT, responder="recorded"), r"RecordedResponder\(\), not a value"),
        (lambda: harness.replay(CHAT, responder=harness.RecordedResponder), "not the class"),
        (lambda: harness.diff(config(), config()), "takes a Run"),
        (lambda: harness.unmet_needs(CHAT), "takes a Run"),
        (lambda: harness.sweep_history(CHAT, None, 5), "a list of history limits"),
        (lambda: harness.sweep_history(CHAT, None, ["5"]), "whole number"),
        (lambda: harness.Prices("3", "15"), "must be a number"),
        (lambda: harness.compare_responders(CHAT, None, [Spy(), Spy()]), "the same name"),
    ],
)
def test_a_slip_is_named(slip, cause):
    with pytest.raises(harness.HarnessError, match=cause):
        slip()


@pytest.mark.parametrize("analysis", [harness.compare_activation, harness.write_report])
def test_wrong_prices_are_refused_before_a_model_is_asked(analysis):
    model = Spy()
    with pytest.raises(harness.HarnessError, match=r"like Prices\("):
        analysis(CHAT, config(), responder=model, prices=(3, 15))
    assert model.turns == []


def test_a_list_of_responders_goes_by_their_own_names():
    table = harness.compare_responders(CHAT, None, [harness.RecordedResponder(), Spy()])
    assert table.index.tolist() == ["recorded replies", "Spy"]
