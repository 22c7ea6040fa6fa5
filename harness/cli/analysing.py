"""Commands that give advice: `report`, `check` and `suggest`."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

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
    PriceFlags,
    Profile,
    ResponderFlags,
    Seed,
    command_line,
)
from harness.cli.terminal import say, warn
from harness.wording import counted

if TYPE_CHECKING:
    from harness.analysis.study import Study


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
    """Say what to change in a config, and write the evidence.

    Repeat --model or --system-prompt to compare several side by side.
    """
    from harness.analysis.study import study_of
    from harness.runs.caveats import caveat_lines
    from harness.views.pages import page_path
    from harness.views.report.writing import Report

    source = dataset
    if source is None:
        source = str(bundled.samples(bundled.CHAT_SUFFIXES)[bundled.DEFAULT_CHAT])
        gateway = replace(gateway, config=gateway.config or bundled.DEFAULT_CHAT)
    target = page_path(out)
    study = study_of(
        chat.load(source),
        gateway.load(source),
        profile=gateway.profile,
        responder=answers.build(),
        prices=prices.build(),
        sampling=answers.sampling(),
        allow_silence=answers.allow_silence,
    )
    study = study.without_names() if no_text else study
    warn(known := caveat_lines(study.current, shows_text=not no_text))  # before a model is paid
    _forecast(study, with_a_month=answers.dry_run)
    if answers.dry_run:
        return
    page = Report(study, command_line(dataset or bundled.DEFAULT_CHAT, gateway, chat), shows_text=not no_text)
    page.write(target)
    warn(caveat for caveat in page.caveats if caveat not in known)
    say("\n".join(page.summary()))
    answered = f"; responder: {', '.join(study.answered)}" if study.answered else ""
    say(f"\nWrote {target} (profile {study.replayer.profile.name}{answered}).")


def _forecast(study: "Study", *, with_a_month: bool) -> None:
    from harness.analysis.modes import bounds_of, plays_for
    from harness.runs.forecast import forecast_for
    from harness.views.report.always import cost_range

    replayer = study.model_replayer
    for name, responder in study.responders.items():
        if isinstance(responder, harness.ChatModelResponder):
            for changes in plays_for(replayer, responder, allow_silence=study.allow_silence).values():
                needs = forecast_for(replayer, responder, prices=study.prices, **changes)  # type: ignore[misc]
                say(f"In {changes['activation']} mode: {replace(needs, responder=name)}")
    if with_a_month:
        say(f"On the gateway itself: {cost_range(study, bounds_of(study.excerpt, study.prices))}")


@command("check")
def check(
    file: Annotated[str | None, Argument(metavar="[CONFIG]", help="Default: your gateway's own.")] = None,
    config: ConfigFile = None,
    profile: Profile = None,
    account: Account = None,
    bot_number: Annotated[str | None, Option(metavar="NUMBER", help="The bot's phone number.")] = None,
) -> None:
    """Look for mistakes in a config. Exits 1 if it can't work."""
    from harness.config.home import gateway_config

    loaded = harness.load_config(file or config or gateway_config(), account=account)
    findings = harness.check_config(loaded, profile, bot_number=bot_number)
    say(f"{loaded.name}, profile {loaded.profile(profile).name}: {counted(len(findings), 'finding')}.")
    for row in findings.to_dict("records"):
        say(f"\n{row['severity']}: {row['key']}\n  {row['problem']}\n  Fix: {row['fix']}")
    if (findings["severity"] == "error").any():
        raise Exit(1)


@command("suggest")
def suggest(dataset: Chat, gateway: ConfigFlags, chat: ChatFlags, seed: Seed = 0) -> None:
    """Find better mention patterns from a chat's labels."""
    suggestion = harness.suggest_patterns(
        chat.load(dataset), gateway.load(dataset), gateway.profile, seed=seed
    )
    warn(suggestion.scores.attrs["warnings"])
    say(repr(suggestion))
    if suggestion.recommended:
        say(f"\n{suggestion.snippet}")
