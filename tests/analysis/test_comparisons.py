import pytest

import harness
from tests.support import (
    ALWAYS,
    ANA,
    BEN,
    BOT,
    Spy,
    after,
    chat,
    config,
    in_every_profile,
    patterns,
    play,
    say,
)


@in_every_profile
def test_compare_patterns_gives_what_separate_replays_give(family, profile):
    dataset, settings = family
    candidates = {"name": [r"\bnova\b"], "loose": ["nov", "^bot"], "none": [], "ignored": ["(a+)+"]}
    table = harness.compare_patterns(dataset, settings, candidates, profile)
    for name, entries in candidates.items():
        decisions = harness.replay(
            dataset, settings.replace(mention_patterns=entries), profile=profile
        ).decisions
        woke, addressed = decisions["woke"], decisions["addressed"]
        expected = [
            woke.sum(),
            (woke & addressed).sum(),
            (woke & ~addressed).sum(),
            (~woke & addressed).sum(),
        ]
        assert table.loc[name, ["wakes", "right", "false", "missed"]].tolist() == expected
    assert table["ignored"].tolist() == [0, 0, 0, 1]
    assert table.attrs["profile"] == profile


@in_every_profile
@pytest.mark.parametrize("whatsapp", [{}, {"historyLimit": 3}])
def test_sweep_history_gives_what_separate_replays_give(family, profile, whatsapp):
    settings, limits = harness.load_config(config(whatsapp)), [0, 1, 7, 500]
    table = harness.sweep_history(family[0], settings, limits, profile)
    for limit in limits:
        run = harness.replay(family[0], settings.replace(history_limit=limit), profile=profile)
        row = table.loc[limit]
        assert row["turns_with_needs"] - row["covered"] == harness.unmet_needs(run)["seq"].nunique()
        assert row["input_tokens"] == run.turns["input_tokens"].sum()
        assert (row["history_tokens"] > 0) == (not run.context.empty)


def test_evicted_counts_the_messages_that_fell_out():
    table = harness.sweep_history(chat("a", "b", "c", "nova", "d", "e"), config(), [0, 1, 3])
    assert table["evicted"].tolist() == [5, 3, 0]


def test_each_unmet_need_says_why():
    dataset = chat(
        *("seen once", "nova", say("blocked", BEN), "cleared", "/status", "evicted", "kept"),
        say("nova?", needs=("m0", "m1", "m2", "m3", "m4", "m5", "m6")),
    )
    narrow = config({"groupPolicy": "allowlist"}, messages={"groupChat": {"historyLimit": 1}})
    unmet = harness.unmet_needs(play(dataset, narrow, "2026.9"))
    assert dict(zip(unmet["source_id"], unmet["why"], strict=True)) == {
        "m0": "forgotten",
        "m2": "blocked",
        "m3": "cleared",
        "m4": "unseen",
        "m5": "evicted",
    }


def far_needs(turns, by_agent=False):
    rounds = [
        [
            say("fact", id=f"f{at}", by_agent=by_agent),
            *["chatter"] * (at % 10),
            say(f"nova {at}", needs=(f"f{at}",)),
        ]
        for at in range(turns)
    ]
    return chat(*(message for each in rounds for message in each))


def test_the_smallest_limit_is_exact():
    assert [harness.smallest_history_limit(far_needs(30), config(), share) for share in (0.5, 0.51, 1)] == [
        5,
        6,
        10,
    ]


@in_every_profile
@pytest.mark.parametrize("whatsapp", [{}, {"historyLimit": 3}])
def test_the_smallest_limit_is_the_first_that_a_sweep_finds(profile, whatsapp):
    rounds = (
        [say("fact", id=f"f{at}"), *["nova"] * (at % 6), say("nova?", needs=(f"f{at}",))] for at in range(30)
    )
    for dataset in (far_needs(30), chat(*(message for each in rounds for message in each))):
        coverage = harness.sweep_history(dataset, config(whatsapp), range(11), profile)["others_coverage"]
        first = next(iter(coverage.index[coverage >= 0.9]), None)
        assert harness.smallest_history_limit(dataset, config(whatsapp), 0.9, profile) == first


def test_a_limit_past_the_usual_ones_is_exact_too():
    rounds = (
        [say("fact", id=f"f{at}"), *["a"] * (130 if at == 3 else 0), say("nova", needs=(f"f{at}",))]
        for at in range(30)
    )
    dataset = chat(*(message for each in rounds for message in each))
    assert harness.smallest_history_limit(dataset, config(), 1) == 131


@pytest.mark.parametrize("dataset", [far_needs(29), far_needs(40, by_agent=True)])
def test_no_limit_is_advised_from_few_turns_or_from_the_agents_own_lines(dataset):
    with pytest.raises(harness.HarnessError, match="takes 30"):
        harness.smallest_history_limit(dataset, config())


def test_each_kind_of_ping_is_credited_with_what_it_alone_catches():
    dataset = chat(
        say("nova", mentions=(BOT,)), say("hi", mentions=(BOT,), addressed=True), say("nova", addressed=False)
    )
    table = harness.ping_contributions(dataset, config())
    assert table.loc[["tap", r"\bnova\b"]].drop(columns="kind").to_numpy().tolist() == [
        [2, 1, 1, 0],
        [2, 1, 0, 1],
    ]


def test_words_and_near_spellings_need_no_labels():
    dataset, loose = (
        chat("Nova!", "@nova", "hay que renovar", "nvoa?", "növa", "nvoa", "sofa"),
        config(messages=patterns("@?nova")),
    )
    assert harness.matched_words(dataset, loose)[["word", "wakes"]].to_numpy().tolist() == [
        ["nova", 2],
        ["renovar", 1],
    ]
    assert harness.near_spellings(dataset, loose).to_numpy().tolist() == [
        ["nvoa", 2, "m3"],
        ["növa", 1, "m4"],
    ]


def test_an_activation_command_does_not_change_a_rows_mode():
    table = harness.compare_activation(
        chat("/activation always", "a", "/activation mention", "b", "nova"), config()
    )
    assert table["wakes"].to_dict() == {"mention": 1, "always": 3}


def test_noise_is_counted():
    dataset = chat(
        say("a", reply="NO_REPLY", should_reply=True),
        say("b", reply="Not mine. NO_REPLY", should_reply=False),
        say("nova", reply="Yes", should_reply=True),
        say("c", reply="Late", time=after(days=1)),
    )
    row = harness.compare_activation(dataset, config(), "2026.9", harness.RecordedResponder()).loc["always"]
    names = [
        "model_calls",
        "replies",
        "unwanted",
        "missed",
        "notices",
        "leaks",
        "idle_typing",
        "worst_hour_posts",
    ]
    assert row[names].tolist() == [5, 3, 1, 1, 1, 1, 1, 3]
    assert row[["reply_rate", "no_reply_rate", "model_calls_per_day"]].tolist() == [0.75, 0.25, 2.5]


def test_cached_input_has_its_own_price():
    model = harness.CostModel(fixed_chars=4_000_000, turn_chars=0, compact_at_tokens=10**9)
    dataset, prices = chat("a", "b", say("c", time=after(hours=1))), harness.Prices(3, 0, cached_input=0.3)
    table = harness.compare_activation(
        dataset, config(), responder=Spy("NO_REPLY"), prices=prices, cost_model=model
    )
    assert table.loc["always", "cost"] == pytest.approx(3 + 0.3 + 3, abs=0.001)


def test_eagerness_trades_unwanted_against_missed(family):
    table = harness.sweep_eagerness(*family)
    assert table["unwanted"].is_monotonic_increasing
    assert table["missed"].is_monotonic_decreasing
    assert table["missed"].iloc[-1] < table["missed"].iloc[0]


def test_users_can_compare_their_own_responders():
    mine = {"mute": lambda turn: "NO_REPLY", "chatty": lambda turn: f"Hi {turn.sender_name}"}
    assert harness.compare_responders(chat("a", "b"), config(), mine)["replies"].to_dict() == {
        "mute": 0,
        "chatty": 2,
    }


def test_diff_shows_outcome_reply_and_context_changes():
    dataset = chat("a", say("novi", addressed=True), "nova", "nova again")
    wide = play(dataset, config(messages=patterns("nov")))
    table = harness.diff(wide, play(dataset, responder=Spy("Sure.", "No.")))
    assert dict(zip(table["message_id"], table["changed"], strict=True)) == {
        "m1": "outcome, reply, context",
        "m2": "context",
        "m3": "reply",
    }
    assert table["worse"].dropna().tolist() == ["missed wake"]
    assert harness.diff(wide, wide).empty


def test_diff_follows_a_chat_that_has_grown_and_refuses_another():
    ping = say("nova", ANA, id="ping")
    assert harness.diff(play([ping]), play([say("new", id="new"), ping]))["changed"].tolist() == ["context"]
    with pytest.raises(harness.HarnessError, match="different chats"):
        harness.diff(play(["a"]), play(["b"], config({"groups": ALWAYS})))
