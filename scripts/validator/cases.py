"""Make varied configs, and print each with the real validators' verdicts, one JSON line a config.

    python -m scripts.validator.cases SEED COUNT RELEASE... > tests/config/validator-verdicts.jsonl

Keys and values come from the releases' own schemas, and about half of the values are then spoilt.
"""

import json
import random
import sys
from collections import defaultdict
from typing import Any

from scripts.validator import gateway, probes, shapes
from scripts.validator.shapes import Shape, Steps

_ODD_VALUES = (None, -1, 0, 2.5, 10**6, "", "Open", "5", True, [], ["a"], [1], {}, {"mode": "deny"})
_DEEPEST = 7


def _by_block(root: Shape) -> list[list[tuple[Steps, Shape]]]:
    blocks = defaultdict(list)
    for steps, shape in shapes.walk(root):
        if 1 < len(steps) <= _DEEPEST and (steps[0] != "channels" or steps[1] in shapes.CHANNELS):
            blocks[steps[:2] if steps[0] in ("channels", "agents") else steps[0]].append((steps, shape))
    return list(blocks.values())


def _setting(root: Shape, block: list[tuple[Steps, Shape]], chance: random.Random) -> Any:
    # Keys near the top of a block are the ones that people write.
    ((steps, shape),) = chance.choices(block, [3.0 ** -len(steps) for steps, _ in block])
    value, draw = chance.choice(shapes.examples(shape)), chance.random()
    if draw < 0.25:
        value = chance.choice(_ODD_VALUES)
    elif draw < 0.3 and steps[-1] not in ("*", "[]"):
        steps = (*steps[:-1], steps[-1][:-1])
    return shapes.holding(root, steps, value)


def _merged(first: Any, second: Any) -> Any:
    if isinstance(first, dict) and isinstance(second, dict):
        return first | {name: _merged(first.get(name), value) for name, value in second.items()}
    return second


def main(seed: int, count: int, releases: list[str]) -> None:
    chance = random.Random(seed)
    roots = [shapes.root_shape(gateway.json_schema(release)) for release in releases]
    sources = [(root, _by_block(root)) for root in roots]
    configs = [*probes.BREAKING.values(), *probes.EVERYDAY]
    while len(configs) < count:
        root, blocks = chance.choice(sources)
        configs.append(_merged(*(_setting(root, chance.choice(blocks), chance) for _ in range(2))))
    judged = {release: gateway.verdicts(release, configs) for release in releases}
    for at, config in enumerate(configs):
        refusing = [release for release in releases if judged[release][at]["issues"]]
        print(json.dumps({"config": config, "rejected_by": refusing}))


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]), sys.argv[3:])
