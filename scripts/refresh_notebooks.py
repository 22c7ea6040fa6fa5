"""Run notebooks and save their outputs, without what differs between machines or needs a live kernel.

Give the beginnings of names to refresh only those: `refresh_notebooks.py 1 4-always`.
"""

import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient

FOLDER = Path(__file__).parent.parent / "notebooks"
WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


def refresh(path: Path) -> None:
    notebook = nbformat.read(path, as_version=4)
    client = NotebookClient(notebook, record_timing=False, store_widget_state=False, coalesce_streams=True)
    client.execute(cwd=str(path.parent))
    notebook.metadata.language_info = {"name": "python"}
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            output.get("data", {}).pop(WIDGET_VIEW, None)  # its still picture, in HTML, shows instead
    nbformat.write(notebook, path)


def named(name: str) -> list[Path]:
    paths = [path for path in sorted(FOLDER.glob("*.ipynb")) if path.name.startswith(Path(name).name)]
    return paths or sys.exit(f"No notebook's name starts with {name}.")


if __name__ == "__main__":
    for notebook_path in [path for name in sys.argv[1:] or [""] for path in named(name)]:
        refresh(notebook_path)
