"""Write down what installed releases accept, for the config check.

    python -m scripts.validator.describe 2026.3.24 2026.9.6

Name every release, oldest first: a key counts as retired if an earlier one had it.
"""

import json
import sys
from collections.abc import Iterator
from typing import Any

from harness.config.validation.accepted import FOLDER, Accepted
from harness.config.validation.rules import RULES
from harness.config.validation.shapes import Fitter, Misfit
from scripts.validator import gateway, probes, shapes
from scripts.validator.shapes import Shape

Probe = tuple[str, Any]  # a key, or a key and "=" and a value; and a config that has it


def describe(release: str, root: Shape, earlier: dict[str, Any]) -> dict[str, Any]:
    judged = gateway.verdicts(release, [probes.BREAKING[name] for name in RULES])
    fits = Fitter(Accepted(release, shapes.named(root), [], {})).misfits
    rules = [
        name
        for name, verdict in zip(RULES, judged, strict=True)
        if verdict["issues"] and not fits(probes.BREAKING[name])
    ]
    suspects = {key: config for key, config in earlier.items() if _is_cause(key, fits(config))}
    suspects |= dict(probes.older_than_any_release())
    retired = {}
    verdicts = gateway.verdicts(release, list(suspects.values()), migrate=True)
    for (key, config), verdict in zip(suspects.items(), verdicts, strict=True):
        if verdict["issues"]:
            retired[key] = None if verdict["migrated"] is None else _new_keys(config, verdict["migrated"])
        elif "=" not in key:
            _tolerate(root, key)
    return {"rules": rules, "retired": dict(sorted(retired.items())), "shapes": shapes.named(root)}


def _probes(root: Shape) -> Iterator[Probe]:
    for steps, shape in shapes.walk(root):
        key = ".".join(steps).replace("[]", "*")
        values = shapes.examples(shape)
        if "enum" in shape or shape.get("type") == "boolean":
            yield from (
                (f"{key}={json.dumps(value)}", shapes.holding(root, steps, value)) for value in values
            )
        if shape.get("keys"):  # an empty block would show nothing of where its keys go
            name, kind = next(iter(shape["keys"].items()))
            values = [{name: shapes.examples(kind)[0]} | values[0]]
        config = shapes.holding(root, steps, values[0])
        yield key, config
        if key.startswith("agents.list.*."):
            agent = {name: value for name, value in config["agents"]["list"][0].items() if name != "id"}
            yield key.replace("list", "entries", 1), {"agents": {"entries": {"main": agent}}}


def _is_cause(key: str, misfits: list[Misfit]) -> bool:
    """Whether the probe fails for its own key or value, and not for a block above it."""
    key, _, value = key.partition("=")
    return any(misfit.pattern == key and bool(misfit.wanted) == bool(value) for misfit in misfits)


def _new_keys(config: Any, migrated: Any) -> list[str]:
    """Where a migration wrote."""
    before = list(_leaves(config))
    before += [(key.replace("agents.list", "agents.entries"), value) for key, value in before]
    written = [key for key, value in _leaves(migrated) if (key, value) not in before]
    return [key for key in written if not key.endswith(("agents.list.*.id", "agents.entries.*.id"))]


def _leaves(value: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    if key == ".agents.list":
        value = {"main": value[0]}
    if not isinstance(value, dict):
        yield key.removeprefix("."), value
    else:
        for name, item in value.items():
            yield from _leaves(item, f"{key}.{'*' if name == 'main' else name}")


def _tolerate(root: Shape, key: str) -> None:
    """Add a key that the release drops without complaint before it validates."""
    parent, _, name = key.rpartition(".")
    for steps, shape in list(shapes.walk(root)):
        if ".".join(steps).replace("[]", "*") == parent and "keys" in shape:
            shape["keys"].setdefault(name, {})


def _an_entry_a_line(description: dict[str, Any]) -> str:
    def block(value: Any) -> str:
        if isinstance(value, list):
            return json.dumps(value)
        lines = (
            f"{json.dumps(key)}: {json.dumps(item, separators=(',', ':'))}" for key, item in value.items()
        )
        return "{\n" + ",\n".join(lines) + "\n}"

    return "{\n" + ",\n".join(f'"{name}": {block(value)}' for name, value in description.items()) + "\n}\n"


def main(releases: list[str]) -> None:
    earlier: dict[str, Any] = {}
    for release in releases:
        root = shapes.root_shape(gateway.json_schema(release))
        own = dict(_probes(root))
        description = describe(release, root, earlier)
        earlier |= own
        (FOLDER / f"{release}.json").write_text(_an_entry_a_line(description), "utf-8")
        print(f"{release}: {len(description['shapes'])} shapes, {len(description['retired'])} retired keys")


if __name__ == "__main__":
    main(sys.argv[1:])
