import pytest

import harness
from tests.support import ANA, BEN, GROUP, OTHER_GROUP, config, outcomes, patterns

EXPORT = """\
14/03/2026, 09:00 - Ana: @\u2068Nova\u2069 is the hall free?
14/03/2026, 09:01 - Nova: It is.
14/03/2026, 09:02 - Ben: and on Sunday?
15/03/2026, 10:00 - Ben: ask @\u2068Nova Scotia Ned\u2069
16/03/2026, 11:00 - Ana: nova, book it
"""
LISTED = {"groupPolicy": "allowlist", "groupAllowFrom": [ANA], "groups": {GROUP: {}}}


@pytest.fixture
def export(tmp_path):
    path = tmp_path / "WhatsApp Chat with Hall.txt"
    path.write_text(EXPORT, "utf-8")
    return path


def test_the_bot_name_marks_its_lines_and_its_taps_and_patterns_do_not_see_taps(export):
    run = harness.replay(harness.load_dataset(export, bot_name="nova"), config())
    assert outcomes(run) == ["replied", "dropped", "stored", "stored", "replied"]
    assert run.decisions["mention_route"].dropna().tolist() == ["tap", "pattern"]


def test_a_real_config_works_on_a_bare_export_and_says_what_it_assumed(export):
    run = harness.replay(
        export, config(LISTED, agents={"list": [{"id": "main", "identity": {"name": "Nova"}}]})
    )
    assert outcomes(run) == ["replied", "dropped", "stored", "stored", "replied"]
    assert run.sessions["session_key"].item().endswith(GROUP)
    for assumption in (
        "Nova is taken to be the bot",
        "Ana and Ben",
        f"taken to be {GROUP}",
    ):
        assert any(assumption in warning for warning in run.warnings)


def test_several_listed_groups_are_asked_about(export):
    several = config({"groups": {GROUP: {}, OTHER_GROUP: {"requireMention": False}}})
    with pytest.raises(harness.HarnessError, match=f"--group: {GROUP}, {OTHER_GROUP}"):
        harness.replay(export, several)
    assert harness.replay(harness.load_dataset(export, group=OTHER_GROUP), several).decisions["woke"].all()


def test_known_numbers_are_checked_against_the_allowlist(export):
    dataset = harness.load_dataset(
        export, bot_name="Nova", numbers={"ana": ANA, "Ben": BEN, "Cy": "+15555550109"}
    )
    run = harness.replay(dataset, config(LISTED))
    assert run.decisions["reason"][2] == "sender_not_allowed"
    assert run.prompt(dataset.records[0].id).startswith(f"Ana ({ANA}): ")
    assert "No one in the chat is called Cy" in dataset.warnings[0]


def test_an_empty_allowlist_admits_no_name_either(export):
    assert set(outcomes(harness.replay(export, {}))) == {"dropped"}


def test_since_and_until_include_their_whole_days(export):
    assert len(harness.load_dataset(export, since="2026-03-15")) == 2
    assert len(harness.load_dataset(export, until="2026-03-15")) == 4
    assert len(harness.load_dataset(export, since="2026-03-14T09:01", until="2026-03-14")) == 2
    with pytest.raises(harness.HarnessError, match=r"2027-01-01 00:00.*runs from 2026-03-14 to 2026-03-16"):
        harness.load_dataset(export, since="2027-01-01")
    with pytest.raises(harness.HarnessError, match="Write it as 2026-03-14"):
        harness.load_dataset(export, since="04/03/2026")


def test_a_miss_right_after_the_agent_is_possibly_quoted(export, tmp_path):
    ids = [message.id for message in harness.load_dataset(export).records]
    (tmp_path / "labels.csv").write_text(f"Id;Addressed\n{ids[2]};YES\n{ids[3]};yes\n")
    dataset = harness.load_dataset(export, bot_name="Nova", labels=tmp_path / "labels.csv")
    assert (
        "1 of the missed came right after the bot's line"
        in harness.replay(dataset, config(messages=patterns())).summary()
    )


@pytest.mark.parametrize("typed", ["+44 7700 900031", "+44 (7700) 900-031", "447700900031", 447700900031])
def test_a_number_may_be_typed_in_any_international_form(export, typed):
    assert harness.load_dataset(export, bot_number=typed).header.bot.number == "+447700900031"


@pytest.mark.parametrize("typed", ["07700 900031", "07700900031", "0044 7700 900031", "(555) 555-0101"])
def test_a_national_number_is_refused_since_it_would_match_no_allowlist(export, typed):
    for options in ({"bot_number": typed}, {"numbers": {"Ana": typed}}):
        with pytest.raises(harness.HarnessError, match="country code"):
            harness.load_dataset(export, **options)


def test_a_group_is_given_by_its_id_and_not_its_name(export):
    for typed in (GROUP, GROUP.upper(), f" {GROUP.removesuffix('@g.us')} "):
        assert harness.load_dataset(export, group=typed).records[0].chat == GROUP
    with pytest.raises(harness.HarnessError, match="not its name"):
        harness.load_dataset(export, group="Hall")
