"""`load_config`."""

import os
from pathlib import Path
from typing import Any

from harness import bundled
from harness.config.config import Config
from harness.config.includes import Includer
from harness.config.pruning import Pruner
from harness.errors import ConfigError
from harness.files import StrPath
from harness.wording import kind_of

ConfigSource = Config | StrPath | dict[str, Any]


def load_config(source: ConfigSource, *, account: str | None = None) -> Config:
    """Read an `openclaw.json`, a bundled config by name, or a dict of the same shape.

    Only the keys that the pipeline uses are kept. `account` picks one of `channels.whatsapp.accounts`.
    """
    if isinstance(source, Config):
        return source if account is None else Config(source.document, source.name, account, source.notices)
    if isinstance(source, dict):
        path = Path("config")
        whole = Includer().adopt(source, path.name).plain()
    elif isinstance(source, str | os.PathLike):
        path = bundled.locate(source, bundled.CONFIG_SUFFIXES)
        whole = Includer().read(path).plain()
    else:
        raise ConfigError(f"A config must be a path or a dict, not {kind_of(source)}.")
    if not isinstance(whole, dict):
        raise ConfigError(f"{path}: must hold one object, in braces, as openclaw.json does.")
    pruner = Pruner(_declared_variables(whole) | dict(os.environ))
    document = pruner.prune(whole)
    return Config(document, path.name, account, tuple(dict.fromkeys(pruner.notices)))


def _declared_variables(whole: dict[str, Any]) -> dict[str, str]:
    env = whole.get("env")
    blocks = [env, env.get("vars")] if isinstance(env, dict) else []
    return {
        name: value
        for block in blocks
        if isinstance(block, dict)
        for name, value in block.items()
        if isinstance(value, str)
    }
