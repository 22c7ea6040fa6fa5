"""`write_audit`."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import pandas as pd

from harness.audits.audit import Audit
from harness.errors import HarnessError
from harness.files import StrPath
from harness.views.auditing.findings import Findings, number, share
from harness.views.auditing.plots import Measure, plot_audit
from harness.views.auditing.replayed import Replayed
from harness.views.blocks import Block, Bullets, Code, Folded, Heading, Listing, Paragraph, Table
from harness.views.canvas import picture
from harness.views.pages import page_path, write_page
from harness.wording import shortened

_MOST_EXAMPLES = 10
_MOST_PLOTTED_GROUPS = 5


def write_audit(
    audit: Audit, path: StrPath = "audit.html", *, patterns: Sequence[str] = (), text: bool = True
) -> Path:
    """Write an audit's findings and plots, as one HTML file or as Markdown with a folder of figures.

    Args:
        audit: What `harness.audit` gave.
        path: The file, ending in `.html` or `.md`. It can't be in the gateway's folder.
        patterns: Other mention patterns to try in hindsight, each for itself.
        text: If false, chat text, names, ids, patterns and paths are left out, for sharing.

    Returns:
        The file's path.

    Example:
        >>> import tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     write_audit(harness.audit("sample", until="2026-09-14"), f"{folder}/audit.html").name
        'audit.html'
    """
    target, findings = outside(audit.folder, path), Findings(audit, shows_text=text, patterns=patterns)
    write_findings(findings, Replayed(findings), target)
    return target


def outside(folder: Path, path: StrPath) -> Path:
    target = page_path(path)
    if target.resolve().is_relative_to(folder.resolve()):
        raise HarnessError(
            f"{target}: is in the gateway's folder, where the harness never writes. Name another place."
        )
    return target


def write_findings(findings: Findings, replayed: Replayed, target: Path) -> None:
    blocks: list[Block] = [Bullets(caveats, "alert")] if (caveats := findings.caveats()) else []
    blocks += [Heading("Findings"), Bullets(findings.overall())]
    if findings.groups:
        blocks += [findings.table(), *_plots(findings.audit.days(), "all", "turns", "cost", "tokens")]
        blocks += _groups(findings, replayed)
        blocks += _check(findings, replayed)
        blocks += _forecast(replayed)
    source = (
        f" in {findings.audit.folder}" if findings.shows_text and not findings.audit.origin.is_sample else ""
    )
    about = (
        f"Read from the gateway's store{source}. Tokens and costs are those that "
        "it recorded, and a month is 30 "
        "days at the same pace. Times are in UTC. Direct chats are left out."
    )
    write_page(target, "Gateway audit", [*blocks, Paragraph(about, "aside")])


def _plots(days: pd.DataFrame, name: str, *measures: Measure) -> Iterator[Block]:
    for measure in measures:
        if days["input_tokens" if measure == "tokens" else measure].any():
            draw = partial(plot_audit, measure=measure)
            yield picture(f"{name}-{measure}", f"A bar for each day's {measure}", draw, days)


def _groups(findings: Findings, replayed: Replayed) -> Iterator[Block]:
    audit = findings.audit
    yield Heading("Groups")
    if len(findings.groups) > len(findings.first_groups):
        yield Paragraph(
            f"These are the {len(findings.first_groups)} dearest. The table above has them all.", "aside"
        )
    for place, chat in enumerate(findings.first_groups, 1):
        yield Heading(findings.names[chat], 3)
        yield Bullets([*findings.of_group(chat), *replayed.of_group(chat)])
        if (table := replayed.hindsight(chat)) is not None:
            yield from _hindsight(findings, table)
            yield from _examples(
                findings, "Replies that mention mode would have lost", audit.lost_replies(chat)
            )
        turns = audit.turns[audit.turns["chat"] == chat]
        yield from _examples(findings, "Leaks of the silent token", turns[turns["leak"]], "output")
        yield from _examples(
            findings, "Replies that only announce silence", turns[turns["announces_silence"]]
        )
        yield from _examples(findings, "Turns with a failed call", turns[turns["failed_calls"] > 0], "error")
        if len(findings.groups) > 1 and place <= _MOST_PLOTTED_GROUPS:
            yield Folded("Day by day", list(_plots(audit.days(chat), f"group-{place}", "turns", "cost")))


def _hindsight(findings: Findings, table: pd.DataFrame) -> Iterator[Block]:
    counts = ["replies_kept", "replies_lost", "silences_saved", "input_tokens_saved"]
    yield Table(
        ["Mention mode with", *(name.replace("_", " ").capitalize() for name in counts), "Money saved"],
        [
            [
                Code(str(name)) if place and findings.shows_text else str(name),
                *(number(row[count]) for count in counts),
                findings.money(row["cost_saved"])
                + f" ({share(row['share_saved'])})" * (row["share_saved"] > 0),
            ]
            for place, (name, row) in enumerate(table.to_dict("index").items())
        ],
    )
    yield Paragraph(
        "What is saved is what the turns that wouldn't have happened really cost. "
        "The turns that remain would have "
        "had other context and a colder cache. A lost reply may have been unwanted, or a "
        "ping that the store doesn't show.",
        "aside",
    )


def _examples(findings: Findings, title: str, turns: pd.DataFrame, shown: str = "reply") -> Iterator[Block]:
    if findings.shows_text and len(turns):
        yield _latest(title, turns, {"name": "From", "body": "Message", shown: shown.capitalize()})


def _latest(title: str, rows: pd.DataFrame, columns: dict[str, str]) -> Block:
    cells = [
        [
            f"{row['time']:%d\u00a0%b %H:%M}",
            *("" if pd.isna(row[name]) else shortened(row[name], 200) for name in columns),
        ]
        for row in rows.tail(_MOST_EXAMPLES).to_dict("records")
    ]
    count = f"the latest {len(cells)} of {len(rows):,}" if len(rows) > len(cells) else len(rows)
    return Folded(
        f"{title} ({count})", [Table(["Time", *columns.values()], cells, text_columns=len(columns) + 1)]
    )


def _check(findings: Findings, replayed: Replayed) -> Iterator[Block]:
    yield Heading("A check of the harness")
    yield Bullets(
        list(replayed.check()) or ["No turn was begun by a message, so there is nothing to replay."]
    )
    differences = findings.audit.prediction.differences
    if findings.shows_text and len(differences):
        columns = {
            "chat": "Group",
            "body": "Message",
            "gateway": "Gateway",
            "harness": "Harness",
            "reason": "Reason",
        }
        yield _latest(
            "Differences", differences.assign(chat=differences["chat"].map(findings.names)), columns
        )


def _forecast(replayed: Replayed) -> Iterator[Block]:
    if lines := replayed.forecast():
        yield Heading("Forecasts from your numbers")
        yield Paragraph(
            (
                "These are fitted to the measured turns. Give them to ",
                *(
                    Code("write_report"),
                    " or ",
                    Code("AlwaysLab"),
                    ", or run ",
                    Code("harness report CHAT --fit FOLDER"),
                ),
                ". What they give are estimates, unlike the figures above.",
            )
        )
        yield Listing("\n".join(lines), "python")
