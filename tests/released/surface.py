"""What a program can rely on: names, arguments, attributes, columns and flags.

At a release, keep it with `python -m tests.released.surface > tests/released/COMMIT.json`.
"""

import hashlib
import inspect
import json
import sys
import tempfile
from pathlib import Path

import ipywidgets
import typer

import harness
from harness.cli import app

WIDGETS = ("PatternLab", "HistoryLab", "AlwaysLab", "Transcript")


def arguments(function):
    """Each as `name`, `name=` if it is optional, and `*` before those that must be named."""
    found = []
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind is parameter.KEYWORD_ONLY and "*" not in found:
            found.append("*")
        if not name.startswith("_") and parameter.kind not in (
            parameter.VAR_KEYWORD,
            parameter.VAR_POSITIONAL,
        ):
            found.append(name if parameter.default is parameter.empty else f"{name}=")
    return found


def callables():
    named = {name: getattr(harness, name) for name in harness.__all__}
    for module in ("plots", "widgets"):
        named |= {f"{module}.{name}": getattr(named[module], name) for name in named[module].__all__}
    for name in ("Config", "Run", "Dataset", "Turn", "Pattern"):
        methods = inspect.getmembers(named[name], inspect.isroutine)
        named |= {f"{name}.{method}": each for method, each in methods if not method.startswith("_")}
    made_for_us = ("Run", "Turn", "HarnessError")
    return {
        name: arguments(each) for name, each in named.items() if callable(each) and name not in made_for_us
    }


def attributes_and_columns():
    chat, config = harness.load_dataset("family"), harness.load_config("family")
    turns = []
    run = harness.replay(chat, config, responder=lambda turn: turns.append(turn) or "Yes.")
    suggestion, model = harness.suggest_patterns(chat, config), harness.ChatModelResponder("m", cache=None)
    things = {
        "Dataset": chat,
        "Config": config,
        "Run": run,
        "Turn": turns[0],
        "Suggestion": suggestion,
        "Answer": harness.Answer(""),
        "Pattern": harness.Pattern("a"),
        "ChatModelResponder": model,
        "Prices": harness.Prices(1, 2),
        "CostModel": harness.CostModel(),
        "Forecast": harness.forecast(chat, config, responder=model),
        **{name: getattr(harness.widgets, name)(chat, config) for name in WIDGETS},
    }
    with tempfile.TemporaryDirectory() as folder:
        things["Labeller"] = harness.widgets.Labeller(chat, config, path=Path(folder, "labels.json"))
    inherited = set(dir(ipywidgets.VBox()))
    tables = {
        **{name: getattr(run, name) for name in ("decisions", "turns", "context", "sessions")},
        "messages": chat.messages,
        "Suggestion.scores": suggestion.scores,
        "check_config": harness.check_config(config),
        "diff": harness.diff(run, run),
        "unmet_needs": harness.unmet_needs(run),
        "compare_patterns": harness.compare_patterns(chat, config, ["nova"]),
        "compare_activation": harness.compare_activation(chat, config),
        "compare_responders": harness.compare_responders(chat, config, harness.RecordedResponder()),
        "sweep_eagerness": harness.sweep_eagerness(chat, config, [0.5]),
        "sweep_history": harness.sweep_history(chat, config, [5]),
        **{
            name: getattr(harness, name)(chat, config)
            for name in ("ping_contributions", "matched_words", "near_spellings")
        },
    }

    def public(thing):
        of_any_widget = inherited if hasattr(thing, "children") else ()
        return [name for name in dir(thing) if not name.startswith("_") and name not in of_any_widget]

    return {
        "attributes": {name: public(thing) for name, thing in things.items()},
        "columns": {
            name: [*filter(None, table.index.names), *table.columns] for name, table in tables.items()
        },
    }


def flags():
    commands = typer.main.get_command(app).commands
    return {
        name: [flag for each in command.params for flag in each.opts if flag.startswith("--")]
        for name, command in commands.items()
    }


def requests(chat, profile):
    """A digest of all that a model is asked about a bundled chat. The requests are the keys of its cache."""
    model, digest = harness.ChatModelResponder("model", cache=None), hashlib.sha256()

    def responder(turn):
        digest.update(model.digest_of(model.request_for(turn)).encode())
        return turn.recorded_reply or "NO_REPLY"

    harness.compare_activation(chat, chat, profile, responder)
    return digest.hexdigest()


def surface():
    played = [("family", "documented"), ("family", "2026.9"), ("allotment", "2026.3"), ("choir", "2026.9")]
    return {
        "arguments": callables(),
        **attributes_and_columns(),
        "flags": flags(),
        "requests": {f"{chat} {profile}": requests(chat, profile) for chat, profile in played},
    }


if __name__ == "__main__":
    sections = (
        f" {json.dumps(kind)}: {{\n"
        + ",\n".join(f"  {json.dumps(name)}: {json.dumps(each)}" for name, each in found.items())
        + "\n }"
        for kind, found in surface().items()
    )
    sys.stdout.write("{\n" + ",\n".join(sections) + "\n}\n")
