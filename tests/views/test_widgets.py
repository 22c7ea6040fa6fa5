import html

import json5
import pytest

import harness
from harness.analysis.words import match_spans
from harness.widgets import AlwaysLab, HistoryLab, Labeller, PatternLab, Transcript
from tests.support import ALWAYS, chat, config, in_every_profile, merged, say
from tests.views.conftest import HOSTILE

OVERRIDING = config(
    {"historyLimit": 4, "groups": ALWAYS},
    agents={"list": [{"id": "main", "groupChat": {"mentionPatterns": ["zzz"], "historyLimit": 1}}]},
)


def shown(widget):
    assert widget.error is None
    return widget._repr_mimebundle_()["text/html"]


def pasted(widget, document=OVERRIDING):
    return merged(document, json5.loads(widget.snippet))


def buttons(widget, label):
    own = [widget] if getattr(widget, "description", None) == label else []
    return own + [found for child in getattr(widget, "children", ()) for found in buttons(child, label)]


@in_every_profile
def test_pasted_patterns_replay_to_the_figures_shown(family, profile):
    lab = PatternLab(family[0], OVERRIDING)
    lab.profile.value, lab.patterns.value = profile, "\\bnov[ai]\\b\n\n bot "
    run = harness.replay(family[0], pasted(lab), profile=profile)
    row = lab.scores.loc["these patterns"]
    assert f"{row['right']} right wakes, {row['false']} false and {row['missed']} missed" in run.summary()


@in_every_profile
def test_a_pasted_limit_replays_to_the_figures_shown(family, profile):
    lab = HistoryLab(family[0], OVERRIDING, profile)
    lab.limit.value = 12
    run = harness.replay(family[0], pasted(lab), profile=profile)
    assert run.turns["history_size"].max() == 12
    assert run.turns["input_tokens"].sum() == lab.figures["input_tokens"].item()


def test_pasted_always_mode_replays_to_the_figures_shown(family):
    lab = AlwaysLab(family[0], config(), "2026.9")
    with_notices = lab.figures.loc["always: recorded", "notices"]
    lab.allow_silence.value = True
    run = harness.replay(
        family[0], pasted(lab, config()), profile="2026.9", responder=harness.RecordedResponder()
    )
    assert run.turns["notice"].sum() == lab.figures.loc["always: recorded", "notices"] < with_notices


def test_an_ignored_pattern_is_flagged_as_it_is_typed(family):
    lab = PatternLab(*family)
    lab.patterns.value = "nova("
    assert "<code>nova(</code> is ignored" in shown(lab)


def test_an_error_shows_in_place_and_clears():
    lab = PatternLab(chat("x" * 5000), config())
    lab.patterns.value = r".*.*.*.*x\d"
    assert "Message m0" in lab.error
    lab.patterns.value = "x"
    assert "Wakes" in shown(lab)


def test_the_suggest_button_fills_in_the_patterns(family):
    lab = PatternLab(*family)
    buttons(lab, "Suggest patterns")[0].click()
    assert "novi" in lab.patterns.value
    assert "held out" in shown(lab)


def test_the_transcript_pages_filters_and_jumps(family):
    transcript = Transcript(*family)
    assert "m1 ·" in shown(transcript)
    buttons(transcript, "Next")[0].click()
    assert ("m1 ·" in shown(transcript), "m16 ·" in shown(transcript)) == (False, True)
    transcript.only.value = "dropped"
    assert "not on the allowlist" in shown(transcript)
    transcript.search.value = "m400"
    assert "m400 ·" in shown(transcript)


@pytest.mark.parametrize("widget", [PatternLab, Transcript])
def test_markup_stays_text(hostile, widget):
    page = shown(widget(*hostile))
    assert "<script" not in page
    assert all(text in html.unescape(page) for text in HOSTILE)


def test_a_match_is_highlighted_where_it_stands_in_the_text():
    message = say("  İ 🎉 NO\u200bVA @Nova", tap_spans=((12, 17),))
    assert match_spans(message, [harness.Pattern("nova")]) == [(6, 11)]


def test_each_click_is_saved_and_can_be_undone_and_resumed(tmp_path):
    path = tmp_path / "chat.jsonl"
    chat("first", "second", "nova?").save(path)
    labeller = Labeller(path, config())
    assert labeller.current == 2
    buttons(labeller, "Needed")[0].click()
    labeller.answers["addressed", True].click()
    assert Labeller(path, config()).current == 2
    labeller.answers["should_reply", False].click()
    saved = harness.load_dataset(path).records[2]
    assert (saved.needs, saved.addressed, saved.should_reply) == (("m0",), True, False)
    assert Labeller(path, config()).current == labeller.current != 2

    labeller.skip.click()
    for _ in range(2):
        labeller.undo.click()
    assert (labeller.current, labeller.dataset.records[2].should_reply) == (2, None)
