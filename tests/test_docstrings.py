"""Every public function, class and widget documents its arguments and its result, with an example."""

import inspect
import re

import pytest

import harness

PUBLIC = {
    name: each
    for module in (harness, harness.plots, harness.widgets)
    for name in module.__all__
    if callable(each := getattr(module, name))
}
MADE_FOR_THE_USER = ("Audit", "Config", "Dataset", "HarnessError", "Run", "Tuning", "Turn")
METHODS = {
    f"{name}.{method}": getattr(PUBLIC[name], method)
    for name, methods in {
        "Audit": "dataset days hindsight lost_replies cost_model",
        "Config": "replace snippet patch",
        "Dataset": "save",
        "Pattern": "search",
        "Run": "summary scores explain prompt note log save",
        "Tuning": "summary",
    }.items()
    for method in methods.split()
}


def undocumented(function):
    text, signature = inspect.getdoc(function) or "", inspect.signature(function)
    lacking = [name for name in signature.parameters if not re.search(rf"^ +\**{name}: ", text, re.M)]
    gives_a_result = inspect.isfunction(function) and signature.return_annotation not in (None, "None")
    return [name for name in lacking if name != "self"] + ["Returns"] * (
        gives_a_result and "Returns:" not in text
    )


@pytest.mark.parametrize("name", PUBLIC)
def test_it_has_an_example_and_describes_what_it_takes_and_gives(name):
    assert ">>> " in inspect.getdoc(PUBLIC[name])
    assert name in MADE_FOR_THE_USER or undocumented(PUBLIC[name]) == []


@pytest.mark.parametrize("name", METHODS)
def test_a_method_describes_what_it_takes_and_gives(name):
    assert undocumented(METHODS[name]) == []
