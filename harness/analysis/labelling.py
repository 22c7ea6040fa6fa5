"""Choosing which messages to label, so that a few hundred labels give honest scores.

Labelling only the likely pings would hide the misses. So the chat is split into strata, each is sampled at
random, and a label is weighted by how many messages of its stratum it stands for.
"""

import hashlib
import math
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

from harness import bundled
from harness.analysis.patterns import editable_patterns
from harness.analysis.words import NameFinder, bot_names
from harness.chats import labels as label_files
from harness.chats.dataset import Dataset
from harness.chats.labels import Label, LabelSet
from harness.chats.loading import DatasetSource, load_dataset
from harness.config import ConfigSource
from harness.errors import HarnessError
from harness.files import StrPath, user_path
from harness.runs.replayer import Replayer

# Each stratum's share of the labels. Misses hide in the last two, so they get the most.
SHARES = {"matches": 0.25, "near misses": 0.1, "next to the agent": 0.35, "the rest": 0.3}
_LINES_AFTER_THE_AGENT = 3


class Labelling:
    """A chat, its labels file, and the order in which to label it. Every change is saved at once."""

    def __init__(
        self,
        dataset: DatasetSource,
        config: ConfigSource | None = None,
        path: StrPath | None = None,
        profile: str | None = None,
        seed: int = 0,
    ) -> None:
        dataset = load_dataset(dataset)
        self.path = _labels_path(dataset, path)
        replayer = Replayer(dataset, config, profile)
        self.dataset, self.profile = replayer.dataset, replayer.profile.name
        self._keys = label_files.keys_of(self.dataset)
        saved = self.saved()
        # Strata drawn anew from a changed config would misplace the labels given so far.
        self._patterns = editable_patterns(replayer) if saved.patterns is None else saved.patterns
        self.stratum_of = self._stratify(replayer, saved)
        self.order = _interleaved(self._shuffled(seed))

    @property
    def loads_with_chat(self) -> bool:
        """Whether `load_dataset` finds the labels without being told where they are."""
        return self.dataset.path is not None and self.path.resolve() == label_files.beside(self.dataset.path)

    def saved(self) -> LabelSet:
        return label_files.read_labels(self.path) if self.path.exists() else LabelSet(label_files.VERSION)

    def labels(self) -> dict[int, Label]:
        """The saved labels, by `seq`."""
        by_key = {label.key: label for label in self.saved().labels}
        return {seq: by_key[key] for seq, key in enumerate(self._keys) if key in by_key}

    def blank(self, seq: int) -> Label:
        chat, message_id = self._keys[seq]
        return Label(message_id, chat, stratum=self.stratum_of.get(seq))

    def save(self, *labels: Label) -> None:
        saved = self.saved()  # read again, since another widget may have added to it
        saved.put(*labels)
        saved.strata, saved.patterns = self.sizes(saved), self._patterns
        label_files.write_labels(saved, self.path)

    def sizes(self, saved: LabelSet) -> dict[str, int]:
        """Strata never shrink: labels given on a whole chat still stand for it while a part of it is open."""
        counts = Counter(self.stratum_of.values())
        return {stratum: max(counts[stratum], saved.strata.get(stratum, 0)) for stratum in SHARES}

    def labelled_dataset(self) -> Dataset:
        return label_files.with_labels(self.dataset, self.saved(), self.path)

    def export_sheet(self, path: StrPath, size: int) -> int:
        """Write a CSV of the labels so far, topped up to `size` rows with messages still to label."""
        sheet = user_path(path)
        if sheet.exists():
            raise HarnessError(f"{sheet}: exists, and may hold labels. Choose another name, or remove it.")
        rows = self.labels()
        # Every stratum gets a row, so that the sheet alone shows which of them have no label.
        for seq in self.order:
            if len(rows) >= max(size, len(SHARES)):
                break
            rows.setdefault(seq, self.blank(seq))
        if not rows:
            raise HarnessError(f"{self.dataset.name}: has no message that still needs a label.")
        label_files.write_sheet(self.dataset, rows, self.sizes(self.saved()), sheet)
        return len(rows)

    def import_sheet(self, path: StrPath) -> int:
        """Add the labels of a CSV to the labels file."""
        labels = label_files.read_labels(user_path(path)).labels
        seq_of, earlier = {key: seq for seq, key in enumerate(self._keys)}, self.labels()
        merged = []
        for label in labels:
            if (seq := seq_of.get(label.key)) is None:
                problem = f"{self.dataset.name} has no message {label.id!r}"
                raise HarnessError(f"{path}: {problem}. Is it this chat's?")
            placed = replace(label, stratum=label.stratum and self.stratum_of.get(seq))
            merged.append(placed.over(earlier.get(seq, placed)))
        self.save(*merged)
        return len(labels)

    def _stratify(self, replayer: Replayer, saved: LabelSet) -> dict[int, str]:
        result = replayer.play(mention_patterns=self._patterns, activation="mention")
        names = bot_names(result)
        finder = NameFinder(names)
        sampled = {label.key: label.stratum for label in saved.labels if label.stratum}
        unsampled = {label.key for label in saved.labels} - sampled.keys()
        skipped = result.has_outcome("command") | result.has_reason(
            "broadcast", "duplicate", "no_body", "own_message", "activation_not_owner"
        )
        since_agent: dict[str, float] = defaultdict(lambda: math.inf)
        strata = {}
        for seq, message in enumerate(self.dataset.records):
            distance = since_agent[message.chat] = 0 if message.by_agent else since_agent[message.chat] + 1
            key, text = self._keys[seq], message.text.lower()
            if key in sampled:
                strata[seq] = sampled[key]
            elif skipped[seq] or message.heartbeat or message.addressed is not None or key in unsampled:
                continue  # a label that wasn't sampled stands for itself alone
            elif seq in result.record.pings:
                strata[seq] = "matches"
            elif any(name in text for name in names) or finder.near_words(text):
                strata[seq] = "near misses"
            else:
                strata[seq] = "next to the agent" if distance <= _LINES_AFTER_THE_AGENT else "the rest"
            # Where the agent's lines aren't recorded, it spoke after each ping.
            if seq in result.record.pings and not result.record.agent_lines:
                since_agent[message.chat] = 0
        return strata

    def _shuffled(self, seed: int) -> dict[str, list[int]]:
        """Ordered by a hash of the id, so that the order survives a restart and a later export."""
        shuffled: dict[str, list[int]] = {stratum: [] for stratum in SHARES}
        for seq in sorted(
            self.stratum_of, key=lambda seq: hashlib.sha256(f"{seed}{self._keys[seq]}".encode()).digest()
        ):
            shuffled.setdefault(self.stratum_of[seq], []).append(seq)
        return shuffled


def _interleaved(strata: dict[str, list[int]]) -> list[int]:
    """Wherever labelling stops, each stratum has had about its share."""
    due = {
        seq: place / SHARES.get(name, 1) for name, seqs in strata.items() for place, seq in enumerate(seqs)
    }
    return sorted(due, key=due.__getitem__)


def _labels_path(dataset: Dataset, path: StrPath | None) -> Path:
    if path is not None and user_path(path).suffix.lower() != ".json":
        raise HarnessError(f"{path}: the name of a labels file must end in .json.")
    if path is not None:
        return user_path(path)
    if dataset.path is None:
        raise HarnessError(f"{dataset.name}: has no file to keep labels beside. Give path= or --labels.")
    beside = label_files.beside(dataset.path)
    return Path(beside.name) if bundled.is_bundled(dataset.path) else beside  # never inside the package
