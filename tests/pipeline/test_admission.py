"""Who is heard, and where."""

import pytest

from harness import load_config
from tests.support import (
    ANA,
    BEN,
    BOT,
    CAL,
    GROUP,
    OTHER_GROUP,
    chat,
    config,
    in_every_profile,
    injected,
    outcomes,
    play,
    say,
)

EVERYONE = [say("hello", sender) for sender in (ANA, BEN, CAL)]


def admitted(run, column="sender"):
    return run.decisions.loc[run.decisions["outcome"] != "dropped", column].tolist()


def allowlist(*senders):
    return config({"groupPolicy": "allowlist", "groupAllowFrom": list(senders)})


@in_every_profile
def test_broadcasts_and_the_agents_own_posts_are_dropped(profile):
    messages = [
        say("nova", chat="status@broadcast"),
        say("nova", chat="1@status"),
        say("nova", BOT, by_agent=True),
    ]
    assert outcomes(play(messages, profile=profile)) == ["dropped"] * 3


@in_every_profile
def test_an_id_is_delivered_once_in_each_chat(profile):
    messages = [say("nova", id="a"), say("nova", id="a"), say("nova", id="a", chat=OTHER_GROUP)]
    assert outcomes(play(messages, profile=profile)) == ["replied", "dropped", "replied"]


@pytest.mark.parametrize(
    "sender", [CAL, "15555550103@s.whatsapp.net", "15555550103:7@s.whatsapp.net", "7@lid"]
)
def test_a_sender_is_known_by_number_jid_or_mapped_lid(sender):
    dataset = chat(say("nova", sender), say("nova", "8@lid"), lids={"7@lid": CAL})
    assert outcomes(play(dataset, allowlist(CAL))) == ["replied", "dropped"]


def test_numbers_in_the_config_compare_by_digits():
    assert admitted(play(EVERYONE, allowlist("whatsapp:+1 (555) 555-0103"))) == [CAL]


@in_every_profile
@pytest.mark.parametrize(
    ("whatsapp", "senders"),
    [
        ({"groupPolicy": "open", "groupAllowFrom": [BEN]}, [ANA, BEN, CAL]),
        ({"groupPolicy": "disabled", "groupAllowFrom": ["*"]}, []),
        ({"groupPolicy": "allowlist", "groupAllowFrom": [BEN]}, [BEN]),
        ({"groupPolicy": "allowlist", "groupAllowFrom": ["*"]}, [ANA, BEN, CAL]),
        ({"groupPolicy": "allowlist", "groupAllowFrom": []}, [ANA]),
        ({"groupPolicy": None}, [ANA]),
        ({"groupPolicy": None, "allowFrom": None}, []),
    ],
)
def test_the_group_policy_picks_the_senders(whatsapp, senders, profile):
    assert admitted(play(EVERYONE, config(whatsapp), profile)) == senders


def test_a_blocked_message_never_reaches_the_history():
    run = play([say("blocked", BEN), "allowed", "nova"], allowlist(ANA))
    assert (run.decisions["reason"][0], injected(run)) == ("sender_not_allowed", [["allowed"]])


def test_a_run_that_drops_everything_says_so_first_with_the_key():
    warning = play(["nova"], config({"groupPolicy": None, "allowFrom": None})).warnings[0]
    assert warning.startswith("Every message was dropped.")
    assert "channels.whatsapp.groupAllowFrom" in warning


@pytest.mark.parametrize(
    ("groups", "expected"),
    [({}, [GROUP, OTHER_GROUP]), ({GROUP: {}}, [GROUP]), ({GROUP: {}, "*": {}}, [GROUP, OTHER_GROUP])],
)
def test_listed_groups_are_an_allowlist(groups, expected):
    run = play(["hello", say("hello", chat=OTHER_GROUP)], config({"groups": groups}))
    assert admitted(run, "chat") == expected


@pytest.mark.parametrize(
    ("names", "default_account", "told", "sender"),
    [
        (("home", "default", "work"), "work", "home", ANA),
        (("home", "default", "work"), "work", None, CAL),
        (("home", "default", "work"), None, None, BEN),
        (("home", "club", "work"), None, None, ANA),
    ],
)
def test_the_played_account_overrides_the_channel(names, default_account, told, sender):
    accounts = {
        name: {"groupPolicy": "allowlist", "groupAllowFrom": [member]}
        for name, member in zip(names, (ANA, BEN, CAL), strict=True)
    }
    loaded = load_config(config({"accounts": accounts, "defaultAccount": default_account}), account=told)
    assert admitted(play(EVERYONE, loaded)) == [sender]


@pytest.mark.parametrize(
    ("profile", "senders"), [("documented", [ANA, BEN, CAL]), ("2026.3", [ANA]), ("2026.9", [ANA, BEN, CAL])]
)
def test_whether_an_account_inherits_the_group_policy(profile, senders):
    assert admitted(play(EVERYONE, config({"accounts": {"default": {}}}), profile)) == senders


@pytest.mark.parametrize("whatsapp", [{"enabled": False}, {"accounts": {"default": {"enabled": False}}}])
def test_a_disabled_account_admits_nothing(whatsapp):
    assert admitted(play(["nova", say("hello", chat=ANA)], config(whatsapp))) == []


def test_the_default_policy_of_all_channels_has_no_effect():
    document = config({"groupPolicy": None}, channels={"defaults": {"groupPolicy": "open"}})
    assert admitted(play(EVERYONE, document)) == [ANA]


@in_every_profile
@pytest.mark.parametrize(
    ("whatsapp", "senders"),
    [({}, [ANA, BOT]), ({"allowFrom": ["*"]}, [ANA, BEN, BOT]), ({"dmPolicy": "disabled"}, [])],
)
def test_an_admitted_direct_message_always_wakes(whatsapp, senders, profile):
    run = play([say("hello", sender, chat=sender) for sender in (ANA, BEN, BOT)], config(whatsapp), profile)
    assert admitted(run) == senders
    assert admitted(run, "woke") == [True] * len(senders)
