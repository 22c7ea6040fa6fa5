import random
from dataclasses import replace

import pandas as pd
import pytest

import harness
from tests.support import after, chat, config, say


def daily(days, *lines, **header):
    """The same lines each day. A line is a text and whether it is addressed, or a message."""
    messages = [line if not isinstance(line, tuple) else say(line[0], addressed=line[1]) for line in lines]
    return chat(
        *(
            replace(message, time=after(days=day, minutes=at))
            for day in range(days)
            for at, message in enumerate(messages)
        ),
        **header,
    )


def matches(suggestion, text):
    return any(harness.Pattern(source).search(text) for source in suggestion.patterns)


def test_it_finds_the_nickname_in_a_bundled_chat(family):
    suggestion = harness.suggest_patterns(*family)
    assert suggestion.recommended
    assert matches(suggestion, "novi, help")
    assert not matches(suggestion, "the november renovation")
    assert suggestion.scores["missed"].is_monotonic_decreasing


@pytest.mark.parametrize("cue", ["% ", "бот ", "小爪", "🦞 "])
def test_it_finds_a_cue_in_any_script(cue):
    dataset = daily(30, (f"{cue}time", True), (f"{cue}date", True), ("time and date", False), ("nova", True))
    suggestion = harness.suggest_patterns(dataset, config())
    assert suggestion.recommended
    assert suggestion.scores.loc["suggested", "f1"] == 1


def test_fewer_than_20_held_out_pings_recommend_nothing():
    suggestion = harness.suggest_patterns(daily(38, ("robo help", True), ("help", False)), config())
    assert (matches(suggestion, "robo"), suggestion.held_out_pings, suggestion.recommended) == (
        True,
        19,
        False,
    )


def test_noise_is_not_recommended():
    draw = random.Random(0)
    lines = [
        say(f"w{draw.randrange(150)}x", addressed=draw.random() < 0.1, time=after(hours=at))
        for at in range(600)
    ] + [say("nova", addressed=True, time=after(hours=at * 2)) for at in range(300)]
    assert not harness.suggest_patterns(chat(*lines), config()).recommended


def test_what_only_held_out_days_show_is_not_found():
    lines = [
        say(f"name{'abcdefghij'[day]}", addressed=True, time=after(days=day))
        for day in range(10)
        for _ in range(6)
    ]
    strays = [say("name", addressed=False, time=after(days=day)) for day in range(10) for _ in range(6)]
    suggestion = harness.suggest_patterns(chat(*lines, *strays), config())
    assert matches(suggestion, " ".join(line.text for line in lines))
    assert suggestion.scores.loc["suggested", "right"] == 0


def test_possible_quotes_stay_out_of_the_search():
    lines = ("nova", True), say("Done.", by_agent=True), ("cheers", True)
    assert matches(harness.suggest_patterns(daily(30, *lines), config()), "cheers")
    assert not matches(harness.suggest_patterns(daily(30, *lines, from_export=True), config()), "cheers")


def test_no_labels_is_a_clear_error():
    with pytest.raises(harness.HarnessError, match="Label some first"):
        harness.suggest_patterns(chat("nova"), config())


def test_patterns_found_on_irc_train_hold_on_dev(irc):
    found = harness.suggest_patterns(harness.load_dataset(irc / "train", seat="bot"), config(), "2026.9")
    dev = harness.load_dataset(irc / "dev", seat="bot")
    assert harness.compare_patterns(dev, config(), {"found": found.patterns}, "2026.9")["f1"].item() >= 0.9


def test_a_chat_without_times_is_split_into_stretches():
    lines = [("Ana", "robo help", True), ("Ben", "help", False), ("Ben", "fine", False)] * 100
    suggestion = harness.suggest_patterns(
        pd.DataFrame(lines, columns=["sender", "text", "addressed"]), config()
    )
    assert (suggestion.recommended, suggestion.held_out) == (True, "stretches of 25 messages")
    assert 45 <= suggestion.held_out_pings <= 55
