"""From a release's JSON Schema to the few facts that the check needs. None of its prose is kept."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

Shape = dict[str, Any]
Steps = tuple[str, ...]  # "*" stands for any name in an object, and "[]" for any item of a list

BLOCKS = (
    *("accessGroups", "agents", "bindings", "broadcast", "channels", "commands"),
    *("messages", "meta", "plugins", "session", "surfaces"),
)
CHANNELS = ("defaults", "modelByChannel", "whatsapp", "telegram", "discord", "slack", "imessage")
_BOUNDS = (
    *("minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum"),
    *("minLength", "maxLength", "minItems", "maxItems", "pattern", "trimmed"),
)
_LARGEST_SAFE_INTEGER = 2**53 - 1


def root_shape(schema: Shape) -> Shape:
    """The blocks that bear on groups in full, and the others by name alone."""
    root = _shape(schema)
    channels = root["keys"]["channels"]
    channels["keys"] = {name: kind if name in CHANNELS else {} for name, kind in channels["keys"].items()}
    root["keys"] = {name: kind if name in BLOCKS else {} for name, kind in root["keys"].items()}
    agents = root["keys"]["agents"]["keys"]
    if "list" not in agents:  # still read, and turned into `entries` before it is validated
        entry = json.loads(json.dumps(agents["entries"]["others"]))
        entry["keys"]["id"], entry["required"] = {"type": "string"}, ["id"]
        agents["list"] = {"type": "array", "items": entry}
    return root


def _shape(schema: Any) -> Shape:
    if schema is True:
        return {}
    if "const" in schema or "enum" in schema:
        return {"enum": schema.get("enum") or [schema["const"]]}
    if isinstance(schema.get("type"), list):
        return _union([_shape(schema | {"type": kind}) for kind in schema["type"]])
    if options := schema.get("anyOf") or schema.get("oneOf"):
        return _union([_shape(option) for option in options])
    shape = {key: schema[key] for key in ("type", *_BOUNDS) if key in schema}
    shape = {key: fact for key, fact in shape.items() if fact not in (_LARGEST_SAFE_INTEGER, -(2**53) + 1)}
    if shape.get("type") == "array":
        shape["items"] = _shape(schema.get("items", True))
    return shape | _members(schema) if shape.get("type") == "object" else shape


def _members(schema: Shape) -> Shape:
    known = {name: kind for name, kind in schema.get("properties", {}).items() if kind is not False}
    members: Shape = {"keys": {name: _shape(kind) for name, kind in known.items()}}
    if required := [name for name in schema.get("required", ()) if "default" not in known.get(name, {})]:
        members["required"] = required
    if (others := schema.get("additionalProperties", True)) is not False:
        members["others"] = _shape(others)
    if (names := _shape(schema.get("propertyNames", True))) not in ({}, {"type": "string"}):
        members["names"] = names
    return members


def _union(options: list[Shape]) -> Shape:
    flat = [inner for option in options for inner in option.get("anyOf", [option])]
    values = [value for option in flat for value in option.get("enum", ())]
    merged = [{"enum": values}] * bool(values) + [option for option in flat if "enum" not in option]
    return {} if {} in merged else merged[0] if len(merged) == 1 else {"anyOf": merged}


def walk(shape: Shape, steps: Steps = ()) -> Iterator[tuple[Steps, Shape]]:
    """Each shape inside this one. The options of a union come one by one, with the same steps."""
    for option in shape.get("anyOf", [shape]):
        yield steps, option
        for step, kind in _inside(option).items():
            yield from walk(kind, (*steps, step))


def _inside(option: Shape) -> dict[str, Shape]:
    inner = option.get("keys", {}) | {"*": option.get("others"), "[]": option.get("items")}
    return {step: kind for step, kind in inner.items() if kind is not None}


def _has(shape: Shape, steps: Steps) -> bool:
    insides = map(_inside, shape.get("anyOf", [shape]))
    return not steps or any(steps[0] in inner and _has(inner[steps[0]], steps[1:]) for inner in insides)


def examples(shape: Shape) -> list[Any]:
    """Small values that fit a shape, unless it has a pattern."""
    if "anyOf" in shape:
        return [value for option in shape["anyOf"] for value in examples(option)]
    match shape.get("type"):
        case "object":
            return [{name: examples(shape["keys"][name])[0] for name in shape.get("required", ())}]
        case "array":
            return [examples(shape["items"])[:1]]
        case "integer" | "number":
            return [min(max(shape.get("minimum", 0), 7), shape.get("maximum", 7))]
        case "boolean":
            return [True, False]
        case "null":
            return [None]
    return list(shape.get("enum", ["main"]))


def holding(shape: Shape, steps: Steps, value: Any) -> Any:
    """The smallest value of `shape` that has `value` at the end of `steps`."""
    if not steps:
        return value
    step, rest = steps[0], steps[1:]
    fitting = [option for option in shape.get("anyOf", [shape]) if _has(option, steps)]
    option = fitting[0] if fitting else {}
    if step == "[]":
        return [holding(option.get("items", {}), rest, value)]
    inner = option.get("others", {}) if step == "*" else option.get("keys", {}).get(step, {})
    return (examples(option)[0] if option else {}) | {step.replace("*", "main"): holding(inner, rest, value)}


def named(root: Shape) -> dict[str, Any]:
    """Each distinct object once, under the first key that has it. Elsewhere it is "#" and that key."""
    shapes: dict[str, Any] = {}
    names: dict[str, str] = {}
    uses: Counter[str] = Counter()

    def short(shape: Shape, key: str) -> Any:
        if set(shape) <= {"type"}:
            return shape.get("type", "any")
        inner = {
            "anyOf": [short(option, key) for option in shape.get("anyOf", ())],
            "keys": {name: short(kind, f"{key}.{name}") for name, kind in shape.get("keys", {}).items()},
            **{
                part: short(shape[part], f"{key}.*") for part in ("items", "others", "names") if part in shape
            },
        }
        shape = {part: fact for part, fact in (shape | inner).items() if fact not in ([], {})}
        if "keys" not in shape:
            return shape
        if (text := json.dumps(shape, sort_keys=True)) not in names:
            names[text] = "#" + key.removeprefix(".") + "'" * uses[key]
            shapes[names[text]] = shape
            uses[key] += 1
        return names[text]

    short(root, "")
    return dict(sorted(shapes.items()))
