"""Commands that give advice: `report`, `check` and `suggest`."""

from dataclasses import dataclass, replace
from typing import Annotated

from typer import Argument, Exit, Option

import harness
from harness import bundled
from harness.cli.app import command
from harness.cli.flags import (
    CHAT_HELP,
    Account,
    Chat,
    ChatFlags,
    ConfigFile,
    ConfigFlags,
    Profile,
    ResponderFlags,
    Seed,
)
from harness.cli.terminal import say
from harness.errors import HarnessError
from harness.wording import counted

_USUAL_CONFIG = "~/.openclaw/openclaw.json"


@dataclass(frozen=True)
class PriceFlags:
    input_price: Annotated[float | None, Option(min=0, help="Money for a million input tokens.")] = None
    output_price: Annotated[float | None, Option(min=0, help="For a million output tokens.")] = None
    cached_price: Annotated[float | None, Option(min=0, help="For a million cached input tokens.")] = None

    def build(self) -> "harness.Prices | None":
        if self == PriceFlags():
            return None
        if self.input_price is None or self.output_price is None:
            raise HarnessError("Give both --input-price and --output-price.")
        return harness.Prices(self.input_price, self.output_price, self.cached_price)


@command("report")
def report(
    gateway: ConfigFlags,
    chat: ChatFlags,
    answers: ResponderFlags,
    prices: PriceFlags,
    dataset: Annotated[
        str | None, Argument(metavar="[DATASET]", help=f"{CHAT_HELP} Default: the sample.")
    ] = None,
    out: Annotated[str, Option(metavar="FILE", help="Ending in .html or .md.")] = "report.html",
    no_text: Annotated[bool, Option("--no-text", help="Leave out chat text, names and numbers.")] = False,
) -> None:
    """Write findings, a recommended config and the analyses.

    Repeat --model or --system-prompt to compare several side by side.
    """
    from harness.analysis.activation import MODES
    from harness.analysis.study import study_of
    from harness.runs.forecast import forecast_for
    from harness.views.pages import page_path
    from harness.views.report.writing import write_study

    if dataset is None:
        dataset = str(bundled.samples(bundled.CHAT_SUFFIXES)[bundled.DEFAULT_CHAT])
        gateway = replace(gateway, config=gateway.config or bundled.DEFAULT_CHAT)
    target = page_path(out)
    study = study_of(
        chat.load(dataset),
        gateway.load(),
        profile=gateway.profile,
        responder=answers.build(),
        prices=prices.build(),
        sample_days=answers.sample_days,
        seed=answers.seed,
        parallel=answers.parallel,
    )
    for responder in study.responders.values():
        if isinstance(responder, harness.ChatModelResponder):
            for mode in MODES:
                say(f"In {mode} mode: {forecast_for(study.model_replayer, responder, mode)}")
    if answers.dry_run:
        return
    for finding in write_study(study, target, shows_text=not no_text):
        say(f"- {finding}")
    say(f"Wrote {target} (profile {study.replayer.profile.name}; responder: {', '.join(study.modes)}).")


@command("check")
def check(
    file: Annotated[str | None, Argument(metavar="[CONFIG]", help=f"Default: {_USUAL_CONFIG}.")] = None,
    config: ConfigFile = None,
    profile: Profile = None,
    account: Account = None,
    bot_number: Annotated[str | None, Option(metavar="NUMBER", help="The bot's phone number.")] = None,
) -> None:
    """Look for mistakes in a config. Exits 1 if it can't work."""
    loaded = harness.load_config(file or config or _USUAL_CONFIG, account=account)
    findings = harness.check_config(loaded, profile, bot_number=bot_number)
    say(f"{loaded.name}, profile {loaded.profile(profile).name}: {counted(len(findings), 'finding')}.")
    for row in findings.to_dict("records"):
        say(f"\n{row['severity']}: {row['key']}\n  {row['problem']}\n  Fix: {row['fix']}")
    if (findings["severity"] == "error").any():
        raise Exit(1)


@command("suggest")
def suggest(dataset: Chat, gateway: ConfigFlags, chat: ChatFlags, seed: Seed = 0) -> None:
    """Find better mention patterns from a chat's labels."""
    suggestion = harness.suggest_patterns(chat.load(dataset), gateway.load(), gateway.profile, seed=seed)
    say(repr(suggestion))
    if suggestion.recommended:
        say(f"\n{suggestion.snippet}")
