"""`write_report`."""

from pathlib import Path

from harness.analysis.activation import Prices, Responders
from harness.analysis.study import Study, study_of
from harness.chats.loading import DatasetSource
from harness.config import ConfigSource
from harness.files import StrPath
from harness.pipeline.costs import CostModel
from harness.progress import with_progress
from harness.views.pages import page_path, write_page
from harness.views.report.sections import Sections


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
    target = page_path(path)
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


def write_study(study: Study, target: Path, *, shows_text: bool) -> list[str]:
    """Returns the findings."""
    title = f"Group chat report: {study.replayer.dataset.name}" if shows_text else "Group chat report"
    sections = Sections(study, shows_text=shows_text)
    parts = with_progress(sections.in_order(), "Writing the report")
    write_page(target, title, [block for section in parts for block in section()])
    return sections.findings
