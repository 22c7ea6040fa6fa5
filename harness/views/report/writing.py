"""`write_report`."""

from pathlib import Path

from harness.analysis.activation import Prices, Responders
from harness.analysis.study import Study, study_of
from harness.chats.loading import DatasetSource
from harness.config import ConfigSource
from harness.errors import HarnessError
from harness.files import StrPath, replacing, user_path, write_text
from harness.pipeline.costs import CostModel
from harness.progress import with_progress
from harness.views.blocks import Block, Heading, Picture
from harness.views.rendering import as_markdown, as_page
from harness.views.report.sections import Sections

_MARKDOWN, _HTML = (".md", ".markdown"), (".html", ".htm")


def write_report(
    dataset: DatasetSource,
    config: ConfigSource | None = None,
    path: StrPath = "report.html",
    *,
    profile: str | None = None,
    responder: Responders | None = None,
    prices: Prices | None = None,
    cost_model: CostModel | None = None,
    text: bool = True,
    sample_days: int | None = None,
    seed: int = 0,
    parallel: int = 1,
) -> Path:
    """Write the findings and the three analyses, as one HTML file or as Markdown with a folder of figures.

    `responder`, or several by name, answers in the always-mode analysis alone, and `sample_days` applies
    there alone. Without one, a chat's recorded replies are used if it has them throughout, else the stand-in.
    `text=False` leaves out all chat text, names, numbers and patterns, for sharing.
    """
    target = check_name(path)
    study = study_of(
        dataset,
        config,
        profile=profile,
        responder=responder,
        prices=prices,
        cost_model=cost_model,
        sample_days=sample_days,
        seed=seed,
        parallel=parallel,
    )
    write_study(study, target, shows_text=text)
    return target


def check_name(path: StrPath) -> Path:
    target = user_path(path)
    if target.suffix.lower() not in (*_MARKDOWN, *_HTML):
        raise HarnessError(f"{target}: the name of a report must end in .html or .md.")
    return target


def write_study(study: Study, target: Path, *, shows_text: bool) -> list[str]:
    """Returns the findings."""
    title = f"Group chat report: {study.replayer.dataset.name}" if shows_text else "Group chat report"
    sections, blocks = Sections(study, shows_text=shows_text), list[Block]([Heading(title, 1)])
    for section in with_progress(sections.in_order(), "Writing the report"):
        blocks += section()
    if target.suffix.lower() in _HTML:
        write_text(target, as_page(title, blocks))
    else:
        _write_markdown(blocks, target)
    return sections.findings


def _write_markdown(blocks: list[Block], target: Path) -> None:
    figures = target.with_name(f"{target.stem}-figures")
    for block in blocks:
        if isinstance(block, Picture):
            with replacing(figures / f"{block.name}.png") as draft:
                draft.write_bytes(block.png)
    write_text(target, as_markdown(blocks, figures.name))
