"""Run the researcher's notebook on the IRC corpus's `helper` seat, and print the figures of docs/research.md.

Run `python scripts/score_gate.py FOLDER`, where the folder holds the corpus's `train` and `dev`.
"""

import sys
from pathlib import Path
from typing import Any

import matplotlib
import nbformat

import harness

NOTEBOOK = Path(__file__).parent.parent / "notebooks" / "7-train-a-gate.ipynb"


def score_gate(corpus: Path) -> None:
    matplotlib.use("agg")
    training, held_out = (harness.load_dataset(corpus / part, seat="helper") for part in ("train", "dev"))
    names: dict[str, Any] = {"CHAT": training, "HELD_OUT": held_out, "PROFILE": "2026.9"}
    names |= {"CONFIG": None, "BOT_NAME": None}
    _, *cells = (cell.source for cell in nbformat.read(NOTEBOOK, 4).cells if cell.cell_type == "code")
    for cell in cells:
        exec(cell, names)
    for baseline in ("name alone", "stand-in"):
        table = harness.compare_responders(
            held_out, None, names["rivals"], "2026.9", baseline=baseline, only_labelled=True
        )
        print(
            f"Against the {baseline}:",
            table.filter(regex="^(precision|recall|f1|f1_gain.*)$").round(3).to_string(),
            sep="\n",
        )


if __name__ == "__main__":
    score_gate(Path(sys.argv[1]))
