"""See what `always` mode would do to the group and the bill."""

from functools import cache, lru_cache

import ipywidgets
import pandas as pd

from harness.analysis.activation import (
    MODES,
    Prices,
    Responders,
    activation_row,
    check_prices,
    named_responders,
    offline_responder,
)
from harness.analysis.frames import table_of
from harness.chats.loading import DatasetSource
from harness.config import ConfigSource
from harness.pipeline.turn import Responder
from harness.responders.baseline import BaselineResponder
from harness.responders.chat_model import ChatModelResponder
from harness.runs.forecast import forecast_for
from harness.runs.replayer import Replayer
from harness.runs.result import Result
from harness.views import plots, tables
from harness.views.blocks import Block, Bullets, Paragraph, Picture
from harness.views.widgets.panel import WIDE_LABEL, Display, Lab, button, row


class AlwaysLab(Lab):
    """Compares `mention` with `always`. Your `responders` are called only when the button is pressed.

    `figures` is the table shown. With `sample_days`, every column is of the same sample of chat-days.
    """

    def __init__(
        self,
        dataset: DatasetSource,
        config: ConfigSource | None = None,
        profile: str | None = None,
        *,
        responders: Responders | None = None,
        prices: Prices | None = None,
        sample_days: int | None = None,
        seed: int = 0,
        parallel: int = 1,
    ) -> None:
        check_prices(prices)
        super().__init__(dataset, config, profile)
        self.figures = pd.DataFrame()
        self._responders = named_responders(responders) if responders else {}
        self._sampling = sample_days, seed, parallel
        self._variant, self._offline = cache(self._new_variant), lru_cache(4)(_offline_results)
        self._forecasts = cache(self._new_forecasts)
        self._answered: dict[Replayer, dict[str, Result]] = {}
        self._table, self._plan = Display(), Display()

        self.eagerness = ipywidgets.FloatSlider(
            0.5,
            max=1,
            step=0.05,
            description="Stand-in's eagerness",
            continuous_update=False,
            style=WIDE_LABEL,
        )
        self.eagerness.layout.width = "26em"
        self._allowed_already = self._replayer().settings.allows_silence.value
        self.allow_silence = ipywidgets.Checkbox(
            self._allowed_already, description="Allow silence", indent=False, disabled=self._allowed_already
        )
        self.allow_silence.layout.width = "auto"
        cached = prices and prices.of_cached_input
        given = {"input": prices and prices.input, "cached": cached, "output": prices and prices.output}
        self._prices = [_price_box(name, value or 0) for name, value in given.items()]
        self.ask = button("Ask my responders", lambda: self._refresh(self._ask), button_style="warning")
        self._watch(self.eagerness, self.allow_silence, *self._prices)
        controls = [
            row(self.profile, self.eagerness, self.allow_silence),
            row(ipywidgets.Label("Price of a million tokens:"), *self._prices),
        ]
        if self._responders:
            controls.append(row(self.ask, self._plan))
        self._open(controls, [self._table, self._paste])

    def _new_variant(self, profile: str, allow_silence: bool) -> Replayer:
        sample_days, seed, parallel = self._sampling
        config = self._config.replace(allow_silence=allow_silence)
        return Replayer(self._dataset, config, profile, sample_days=sample_days, seed=seed, parallel=parallel)

    def _played(self) -> Replayer:
        return self._variant(self.profile.value, self.allow_silence.value)

    def _ask(self) -> None:
        answered = self._answered.setdefault(self._played(), {})
        self.ask.disabled = True
        try:
            for name, responder in self._responders.items():
                if name not in answered:
                    answered[name] = self._played().play(responder, activation="always")
        finally:
            self.ask.disabled = False
            self._forecasts.cache_clear()

    def _new_forecasts(self, replayer: Replayer) -> list[str]:
        return [
            f"{name}: {forecast_for(replayer, responder, 'always')}"
            if isinstance(responder, ChatModelResponder)
            else f"{name}: not asked yet."
            for name, responder in self._responders.items()
            if name not in self._answered.get(replayer, {})
        ]

    def _draw(self) -> None:
        replayer = self._played()
        self._plan.show([Bullets(self._forecasts(replayer))])
        results = self._offline(replayer, round(self.eagerness.value, 2)) | {
            f"always: {name}": result for name, result in self._answered.get(replayer, {}).items()
        }
        fresh, cached, output = (box.value for box in self._prices)
        prices = Prices(fresh, output, cached or None) if fresh or output else None
        rows = {name: activation_row(result, prices) for name, result in results.items()}
        first = next(iter(results.values()))
        self.figures = table_of(rows, "activation", first)
        del self.figures.attrs["responder"]  # each row names its own
        caveat = "The stand-in is a set of offline rules, and says nothing about your model."
        if replayer.is_sample:
            caveat += f" {tables.SAMPLE_CAVEAT}"
        self._table.show(
            [
                tables.activation_table(self.figures),
                Paragraph(caveat, "aside"),
                Picture(
                    "activation", "What the group gets", plots.as_png(plots.plot_activation, self.figures)
                ),
            ]
        )
        allows = self.allow_silence.value and not self._allowed_already
        self._offer(*_activation_note(first), activation="always", allow_silence=allows)


def _activation_note(result: Result) -> list[Block]:
    if not any(command.name == "activation" for command in result.record.commands.values()):
        return []
    return [
        Paragraph("An /activation in the chat is disregarded here, but would override this config.", "aside")
    ]


def _offline_results(replayer: Replayer, eagerness: float) -> dict[str, Result]:
    stand_in, recorded = BaselineResponder(eagerness), offline_responder(replayer)
    responders: dict[str, Responder] = {"stand-in": stand_in}
    if not isinstance(recorded, BaselineResponder):
        responders["recorded"] = recorded
    return {
        f"{mode}: {name}": replayer.play(responder, activation=mode)
        for name, responder in responders.items()
        for mode in MODES
    }


def _price_box(name: str, value: float) -> ipywidgets.BoundedFloatText:
    return ipywidgets.BoundedFloatText(
        value, max=1e9, step=0.05, description=name, style=WIDE_LABEL, layout={"width": "9em"}
    )
