"""Every analysis of one chat and config, and the changes that they support. The report shows this."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from harness.analysis import activation, history, patterns, words
from harness.analysis.check import check_config
from harness.analysis.diff import changes
from harness.analysis.frames import table_of
from harness.analysis.suggest import Suggestion, suggest
from harness.chats.loading import DatasetSource
from harness.config import ConfigSource
from harness.memory import collector_paused
from harness.pipeline.costs import TYPICAL_REPLY_CHARS, CostModel
from harness.pipeline.silence import SILENT_TOKEN
from harness.pipeline.turn import Responder, Turn
from harness.profiles import LATEST, RELEASES
from harness.responders.baseline import BaselineResponder
from harness.runs.replayer import Replayer
from harness.runs.result import Result
from harness.runs.scores import Score, score_wakes

_TYPICAL_REPLY = "." * TYPICAL_REPLY_CHARS
_NEAR_ENOUGH = 0.95  # of the best coverage that any limit gives


@dataclass(frozen=True)
class Study:
    """`replayer` plays the whole chat, and never calls a model; `responders` play `model_replayer`'s."""

    replayer: Replayer
    responders: Mapping[str, Responder]
    model_replayer: Replayer
    prices: activation.Prices | None
    has_config: bool

    @cached_property
    def as_configured(self) -> Result:
        return self.replayer.play()

    @cached_property
    def tuner(self) -> Replayer:
        return patterns.in_mention_mode(self.replayer)

    @cached_property
    def current(self) -> Result:
        """The config's patterns and limit at work, in mention mode."""
        return self.as_configured if self.tuner is self.replayer else self.tuner.play()

    @cached_property
    def score(self) -> Score:
        return score_wakes(self.current)

    @cached_property
    def problems(self) -> pd.DataFrame:
        found = config_problems(self.replayer)
        return found if self.has_config else found.iloc[:0]

    @cached_property
    def suggestion(self) -> Suggestion | None:
        return suggest(self.tuner, self.current) if self.score.wanted.any() else None

    @cached_property
    def better_patterns(self) -> list[str] | None:
        return self.suggestion.patterns if self.suggestion and self.suggestion.recommended else None

    @cached_property
    def pattern_scores(self) -> pd.DataFrame:
        rows = {"current": patterns.pattern_row(self.current, self.score)}
        rivals: dict[str, list[str]] = {"no patterns": []}
        if self.suggestion:
            rivals = {"suggested": self.suggestion.patterns} | rivals
        for name, sources in rivals.items():
            result = self.tuner.play(mention_patterns=sources)
            rows[name] = patterns.pattern_row(result, score_wakes(result))
        return table_of(rows, "patterns", self.current)

    @cached_property
    def contributions(self) -> pd.DataFrame:
        return patterns.contributions(self.tuner, self.current, self.score)

    @cached_property
    def matched_words(self) -> pd.DataFrame:
        return words.words_matched(self.tuner, self.current)

    @cached_property
    def near_spellings(self) -> pd.DataFrame:
        return words.spellings_missed(self.tuner, self.current)

    @cached_property
    def limit(self) -> int:
        return history.current_limit(self.tuner)

    @cached_property
    def limits(self) -> pd.DataFrame:
        """Swept with the patterns that are recommended, since each wake clears the history."""
        return history.sweep(self.tuner, sorted({*history.LIMITS, self.limit}), self.better_patterns)

    @cached_property
    def better_limit(self) -> int | None:
        """Only a rise is advised. History is cheap beside a call's fixed cost, so a cut saves little."""
        coverage = self.limits["others_coverage"]
        if self.limits["others_turns"].min() < history.FEWEST_TURNS:
            return None
        enough = int(coverage.index[coverage >= _NEAR_ENOUGH * coverage.max()][0])
        return enough if enough > self.limit else None

    @cached_property
    def changes(self) -> dict[str, Any]:
        """The recommended arguments of `Config.replace`."""
        found = {"mention_patterns": self.better_patterns, "history_limit": self.better_limit}
        return {name: value for name, value in found.items() if value is not None}

    @cached_property
    def models(self) -> dict[str, Responder]:
        """The responders that findings may rest on."""
        return {
            name: each for name, each in self.responders.items() if not isinstance(each, BaselineResponder)
        }

    @cached_property
    def modes(self) -> dict[str, pd.DataFrame]:
        return {
            name: activation.by_mode(self.model_replayer, responder, self.prices)
            for name, responder in (self.models or self.responders).items()
        }

    @cached_property
    def cost_bounds(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Each mode with a model that is always silent, and with one that always replies."""
        with collector_paused():
            return (
                activation.by_mode(self.replayer, lambda _: SILENT_TOKEN, self.prices),
                activation.by_mode(self.replayer, _always_replies, self.prices),
            )

    @cached_property
    def eagerness(self) -> pd.DataFrame | None:
        is_labelled = self.replayer.dataset.column("should_reply").notna().any()
        return activation.by_eagerness(self.replayer) if is_labelled else None

    @cached_property
    def on_latest_release(self) -> pd.DataFrame | None:
        """How the latest release departs from the manual on this chat, if the manual is what was played."""
        if self.replayer.profile in RELEASES:
            return None
        latest = Replayer(self.replayer.dataset, self.replayer.config, LATEST.name)
        with collector_paused():  # both always reply, so that the count doesn't rest on the stand-in
            return changes(self.replayer.play(_always_replies), latest.play(_always_replies))


def _always_replies(_: Turn) -> str:
    return _TYPICAL_REPLY


def study_of(
    dataset: DatasetSource,
    config: ConfigSource | None,
    *,
    profile: str | None = None,
    responder: activation.Responders | None = None,
    prices: activation.Prices | None = None,
    cost_model: CostModel | None = None,
    sample_days: int | None = None,
    seed: int = 0,
    parallel: int = 1,
) -> Study:
    activation.check_prices(prices)
    whole = for_models = Replayer(dataset, config, profile, cost_model=cost_model)
    if sample_days is not None or parallel != 1:
        for_models = Replayer(
            whole.dataset,
            config,
            profile,
            cost_model=cost_model,
            sample_days=sample_days,
            seed=seed,
            parallel=parallel,
        )
    responders = activation.named_responders(responder or activation.offline_responder(whole))
    return Study(whole, responders, for_models, prices, has_config=config is not None)


def config_problems(replayer: Replayer) -> pd.DataFrame:
    return check_config(replayer.config, replayer.profile.name, bot_number=replayer.dataset.header.bot.number)
