"""Asking an installed release about configs, without letting it near the user's own state."""

import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

RELEASES = Path(os.environ.get("GATEWAY_CACHE") or Path(tempfile.gettempdir()) / "gateway-releases")


def json_schema(release: str) -> Any:
    return _ask("shape.mjs", release)


def verdicts(release: str, configs: list[Any], *, migrate: bool = False) -> Any:
    """For each config, the validator's `issues` and, if asked, the valid config that it is `migrated` to."""
    return _ask("judge.mjs", release, *(["--migrate"] if migrate else []), given=json.dumps(configs))


def _ask(script: str, release: str, *flags: str, given: str = "") -> Any:
    with tempfile.TemporaryDirectory() as home:
        answer = Path(home) / "answer.json"
        subprocess.run(
            [
                RELEASES / "node/bin/node",
                Path(__file__).with_name(script),
                RELEASES / release,
                answer,
                *flags,
            ],
            input=given,
            text=True,
            check=True,
            cwd=home,
            env={"HOME": home, "TMPDIR": home, "OPENCLAW_STATE_DIR": f"{home}/.openclaw"},
        )
        return json.loads(answer.read_text("utf-8"))
