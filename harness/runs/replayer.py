"""`replay`, and the `Replayer` behind it, which plays one chat under many variations of a config."""

from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from operator import attrgetter

from harness.chats.loading import DatasetSource, load_dataset
from harness.config import Config, ConfigSource, Settings, load_config
from harness.errors import ResponderError
from harness.memory import collector_paused
from harness.messages import Activation
from harness.pipeline.arrival import Arrival
from harness.pipeline.costs import CostModel
from harness.pipeline.gateway import Gateway
from harness.pipeline.prepared import PreparedChat
from harness.pipeline.record import Record
from harness.pipeline.turn import Responder
from harness.progress import with_progress
from harness.responders.baseline import BaselineResponder
from harness.responders.recorded import RecordedResponder
from harness.runs.assumptions import assume_bot, assume_group
from harness.runs.days import check_sampling, play_days, sample_of_days, split_by_day
from harness.runs.result import Result
from harness.runs.run import Run
from harness.runs.warnings import warnings_for
from harness.wording import kind_of


def replay(
    dataset: DatasetSource,
    config: ConfigSource | None = None,
    *,
    profile: str | None = None,
    responder: Responder | None = None,
    cost_model: CostModel | None = None,
    progress: bool | None = None,
    sample_days: int | None = None,
    seed: int = 0,
    parallel: int = 1,
) -> Run:
    """Feed a chat through the gateway's group pipeline, and record what it does with each message.

    Without a config, anyone may wake the bot by its name. Without a profile, the config's
    `meta.lastTouchedVersion` chooses one. Without a responder, `BaselineResponder` stands in for a model.

    With `sample_days`, only that many chat-days are played, drawn by `seed`. Each starts as a new session,
    and up to `parallel` of them call the responder at once, from threads.
    """
    replayer = Replayer(
        dataset,
        config,
        profile,
        cost_model=cost_model,
        progress=progress,
        sample_days=sample_days,
        seed=seed,
        parallel=parallel,
    )
    return replayer.run(responder)


class Replayer:
    """Does once the work that patterns, history limits and activation don't change."""

    def __init__(
        self,
        dataset: DatasetSource,
        config: ConfigSource | None = None,
        profile: str | None = None,
        *,
        cost_model: CostModel | None = None,
        progress: bool | None = None,
        sample_days: int | None = None,
        seed: int = 0,
        parallel: int = 1,
    ) -> None:
        check_sampling(sample_days, parallel)
        dataset = load_dataset(dataset)
        self.config = Config.default(dataset.header.bot.name) if config is None else load_config(config)
        self.profile = self.config.profile(profile)
        self.settings = Settings(self.config, self.profile)
        self.cost_model = cost_model or CostModel()
        self.is_sample = sample_days is not None
        self._progress = progress
        self._parallel = parallel
        with collector_paused():
            self.dataset = assume_bot(dataset, self.settings)
            group_ids, self._assumptions = assume_group(self.dataset, self.settings)
            if sample_days is not None:
                self.dataset = sample_of_days(self.dataset, sample_days, seed)
            messages = with_progress(self.dataset.records, "Admitting", show=progress and None)
            self.prepared = PreparedChat(messages, self.dataset.header, self.settings, group_ids)

    def play(
        self,
        responder: Responder | None = None,
        *,
        mention_patterns: Sequence[str] | None = None,
        history_limit: int | None = None,
        activation: Activation | None = None,
    ) -> Result:
        """Replay with these values replaced. A given `activation` holds against `/activation` too."""
        responder = BaselineResponder() if responder is None else responder
        name = name_of(responder)
        config = self.config.replace(
            mention_patterns=mention_patterns, history_limit=history_limit, activation=activation
        )
        settings, intake = Settings(config, self.profile), self.prepared.intake
        # Other responders may run for hours, and leave garbage that has to be collected.
        is_ours = isinstance(responder, BaselineResponder | RecordedResponder)
        with collector_paused() if is_ours else nullcontext():
            record = self.prepared.new_record(settings)
            commands = self.prepared.commands(settings, hold_activation=activation is not None)

            def play_anew(into: Record, arrivals: Iterable[Arrival]) -> None:
                gateway = Gateway(intake, settings, commands, responder, self.cost_model, into)
                gateway.play(arrivals)
                gateway.close()

            if self.is_sample:
                days = split_by_day(intake.arrivals, self.dataset)
                play_days(days, play_anew, record, parallel=self._parallel, progress=self._progress)
            else:
                play_anew(record, with_progress(intake.arrivals, "Replaying", show=self._progress))
            record.turns.sort(key=attrgetter("seq"))
        is_stand_in = isinstance(responder, BaselineResponder)
        return Result(self.dataset, settings, record, name, is_stand_in, self.is_sample)

    def warnings(self, result: Result) -> list[str]:
        return warnings_for(result, self.prepared.intake) + self._assumptions

    def run(self, responder: Responder | None = None) -> Run:
        result = self.play(responder)
        return Run(result, self.warnings(result))


def name_of(responder: Responder) -> str:
    if isinstance(responder, type) or not callable(responder):
        given = f"the class {responder.__name__}" if isinstance(responder, type) else kind_of(responder)
        raise ResponderError(
            f"A responder is a function of a Turn, or an object such as RecordedResponder(), not {given}."
        )
    return str(getattr(responder, "name", None) or getattr(responder, "__name__", type(responder).__name__))
