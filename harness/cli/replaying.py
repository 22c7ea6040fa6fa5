"""Commands that replay a chat: `run`, `explain` and `diff`."""

from dataclasses import asdict, dataclass
from typing import Annotated

from typer import Argument, Exit, Option

import harness
from harness.cli.app import command
from harness.cli.flags import CHAT_HELP, Chat, ChatFlags, ConfigFlags, ResponderFlags
from harness.cli.terminal import say, show_table
from harness.errors import HarnessError
from harness.files import user_path
from harness.wording import counted, shortened

_MOST_LISTED = 50


@dataclass(frozen=True)
class Thresholds:
    min_recall: Annotated[float | None, Option(min=0, max=1, help="Exit 1 below this recall.")] = None
    min_precision: Annotated[float | None, Option(min=0, max=1, help="Exit 1 below this precision.")] = None
    min_coverage: Annotated[float | None, Option(min=0, max=1, help="Exit 1 below this coverage.")] = None
    max_missed: Annotated[int | None, Option(min=0, help="Exit 1 with more missed wakes.")] = None
    max_false: Annotated[int | None, Option(min=0, help="Exit 1 with more false wakes.")] = None


@command("run")
def run(
    dataset: Chat,
    gateway: ConfigFlags,
    chat: ChatFlags,
    answers: ResponderFlags,
    thresholds: Thresholds,
    baseline: Annotated[
        str | None, Option(metavar="SAVED_RUN", help="Exit 1 if a message got worse.")
    ] = None,
    out: Annotated[str | None, Option(metavar="FOLDER", help="Save the run, with CSV tables.")] = None,
    verbose: Annotated[bool, Option("--verbose", help="Log each turn's prompt.")] = False,
) -> None:
    """Replay a chat, and print what the gateway did."""
    from harness.analysis import gate
    from harness.runs.forecast import forecast_for
    from harness.runs.replayer import Replayer
    from harness.runs.run import result_of

    responders = answers.build()
    responder = next(iter(responders.values()), None)
    if len(responders) > 1:
        raise HarnessError("A run has one responder. To compare several, use 'harness report'.")
    earlier = harness.load_run(baseline) if baseline else None
    replayer = Replayer(
        chat.load(dataset),
        gateway.load(),
        gateway.profile,
        sample_days=answers.sample_days,
        seed=answers.seed,
        parallel=answers.parallel,
    )
    if isinstance(responder, harness.ChatModelResponder):
        say(str(forecast_for(replayer, responder)))
    if answers.dry_run:
        return
    played = replayer.run(responder)
    for entry in played.log() if verbose else ():
        say(entry + "\n")
    say(played.summary())

    failures = gate.against_thresholds(result_of(played), **asdict(thresholds))
    failures += gate.against_baseline(result_of(earlier), result_of(played)) if earlier else []
    # Saving a failed run over its baseline would make the next one pass.
    if out and not (failures and baseline and user_path(out).resolve() == user_path(baseline).resolve()):
        played.save(out)
        say(f"Saved in {out}")
    for failure in failures:
        say(f"\nFailed: {failure.headline}")
        for seq, note in list(failure.messages.items())[:_MOST_LISTED]:
            message = played.dataset.records[seq]
            say(f"  {message.id} ({note}) {message.name or message.sender}: {shortened(message.text)}")
        if len(failure.messages) > _MOST_LISTED:
            say(f"  and {len(failure.messages) - _MOST_LISTED:,} more")
    if failures:
        raise Exit(1)


@command("explain")
def explain(
    dataset: Annotated[str, Argument(metavar="DATASET", help=f"{CHAT_HELP} Or a saved run.")],
    message_id: Annotated[str, Argument(metavar="ID", help="The message's id.")],
    gateway: ConfigFlags,
    chat: ChatFlags,
    in_chat: Annotated[str | None, Option("--chat", metavar="ID", help="Its chat, if ids repeat.")] = None,
    prompt: Annotated[bool, Option("--prompt", help="Also print what the agent was given.")] = False,
) -> None:
    """Say why a message ended as it did, and what to change."""
    played = _saved_or_replayed(dataset, gateway, chat)
    say(played.explain(message_id, chat=in_chat))
    if prompt:
        texts = played.note(message_id, chat=in_chat), played.prompt(message_id, chat=in_chat)
        say("".join(f"\n{text}\n" for text in texts if text).rstrip())


@command("diff")
def diff(
    dataset: Annotated[str, Argument(metavar="DATASET", help=f"{CHAT_HELP} Or a saved run.")],
    gateway: ConfigFlags,
    chat: ChatFlags,
    to_config: Annotated[str | None, Option(metavar="FILE", help="The config after the change.")] = None,
    to_profile: Annotated[str | None, Option(metavar="NAME", help="The profile after the change.")] = None,
    out: Annotated[str | None, Option(metavar="FILE", help="Write every change as CSV.")] = None,
) -> None:
    """Show what another config or release would change."""
    from harness.chats.delimited import write_csv

    if not (to_config or to_profile):
        raise HarnessError("Say what changes, with --to-config FILE or --to-profile NAME.")
    before = _saved_or_replayed(dataset, gateway, chat)
    config = harness.load_config(to_config, account=gateway.account) if to_config else before.config
    was_recorded = before.responder == harness.RecordedResponder.name
    responder = harness.RecordedResponder() if was_recorded else None
    after = harness.replay(before.dataset, config, profile=to_profile or before.profile, responder=responder)
    table = harness.diff(before, after)
    say(
        f"Before: {before.config.name}, profile {before.profile}. After: {config.name}, "
        f"profile {after.profile}."
    )
    say(f"Responder: {table.attrs['responder']}.")
    say(f"{counted(len(table), 'message')} changed, {table['worse'].notna().sum():,} for the worse.")
    rows = [
        (
            row["message_id"],
            f"{row['outcome_before']} → {row['outcome_after']}",
            f"{row['context_before']} → {row['context_after']}",
            row["changed"],
            row["worse"],
            shortened(f"{row['name']}: {row['text']}"),
        )
        for row in table.head(_MOST_LISTED).fillna({"worse": ""}).to_dict("records")
    ]
    if rows:
        show_table(("Id", "Outcome", "Context", "Changed", "Worse", "Message"), rows)
    if out:
        write_csv(table, user_path(out))
    elif len(table) > _MOST_LISTED:
        say(f"These are the first {_MOST_LISTED}. Give --out FILE for them all.")


def _saved_or_replayed(source: str, gateway: ConfigFlags, chat: ChatFlags) -> "harness.Run":
    from harness.runs.storage import is_saved_run

    if not is_saved_run(user_path(source)):
        return harness.replay(chat.load(source), gateway.load(), profile=gateway.profile)
    saved = harness.load_run(source)
    if gateway == ConfigFlags():
        return saved
    return harness.replay(
        saved.dataset, gateway.load() or saved.config, profile=gateway.profile or saved.profile
    )
