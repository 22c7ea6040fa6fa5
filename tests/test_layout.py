"""The rules of `docs/architecture.md`."""

import ast

import pytest

import harness
from tests.conftest import ROOT

LAYERS = [
    *("patterns", "config", "channels", "pipeline", "chats"),
    *("responders", "runs", "analysis", "audits", "views", "cli"),
]


def imports_of(paths):
    nodes = [node for path in paths for node in ast.walk(ast.parse(path.read_text("utf-8")))]
    plain = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    return plain | {
        f"{node.module}.{alias.name}"
        for node in nodes
        if isinstance(node, ast.ImportFrom)
        for alias in node.names
    }


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_only_from_those_above_it(layer):
    below = tuple(f"harness.{name}." for name in LAYERS[LAYERS.index(layer) + 1 :])
    assert [
        name for name in imports_of((ROOT / "harness" / layer).rglob("*.py")) if name.startswith(below)
    ] == []


def test_the_pipeline_has_no_pandas_files_clock_or_network():
    used = {name.split(".")[0] for name in imports_of((ROOT / "harness/pipeline").glob("*.py"))}
    assert used.isdisjoint({"pandas", "numpy", "pathlib", "os", "time", "socket", "openai"})


def test_every_public_name_exists_and_is_in_the_manual():
    manual = (ROOT / "docs/reference.md").read_text("utf-8")
    assert [name for name in harness.__all__ if not getattr(harness, name) or f"`{name}" not in manual] == []
