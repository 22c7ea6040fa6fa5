"""The sample of labels format 2, as its first release wrote it. Never edit or regenerate it."""

from dataclasses import replace
from pathlib import Path

import harness

HERE = Path(__file__).parent


def test_labels_version_2_find_their_messages_under_other_ids():
    dataset = harness.load_dataset(HERE.parent / "labels/shifted/chat.csv")
    bare = dataset.derive([replace(line, id=f"x{line.id}") for line in dataset.records[:57]])
    labelled = harness.load_dataset(bare, labels=HERE / "labels-v2.json")
    ping = labelled.records[6]
    assert (ping.addressed, ping.should_reply, ping.needs, ping.stratum) == (True, False, ("x5",), "matches")
    assert (ping.label_weight, sum(labelled.header.strata.values())) == (13, 57)
