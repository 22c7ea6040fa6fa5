import pytest

import harness

NAMES = ["family", "allotment", "intercambio"]


def test_the_labelled_chats_hold_900_messages():
    assert sum(len(harness.load_dataset(name)) for name in NAMES) >= 900


@pytest.mark.parametrize("name", NAMES)
def test_each_is_model_labelled_over_a_week_and_defeats_its_patterns(name):
    dataset = harness.load_dataset(name)
    decisions = harness.replay(dataset, name).decisions.dropna(subset="addressed")
    assert (dataset.header.labels_by, dataset.warnings) == ("model", ())
    assert dataset.days >= 7
    assert max(seq - min(needs) for seq, needs in dataset.needs.items()) > 50
    assert len(decisions.groupby(["addressed", "woke"])) == 4


def test_the_sample_labels_fit_the_sample_export():
    dataset = harness.load_dataset("choir", labels="choir-labels")
    assert dataset.warnings == ()
    assert len(dataset.needs) >= 30


def test_the_telegram_chat_has_topics_and_model_labels():
    dataset = harness.load_dataset("makers")
    assert (dataset.channel, dataset.header.labels_by, dataset.warnings) == ("telegram", "model", ())
    assert {message.thread for message in dataset.records} == {None, "3", "5", "8"}
    assert len(dataset.needs) >= 8
