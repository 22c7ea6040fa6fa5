"""`check_config`: what in a config keeps the bot from doing as its owner meant. It needs no chat."""

import pandas as pd

from harness.analysis.check import access, conduct, keys, waking
from harness.analysis.check.finding import Finding
from harness.analysis.check.waking import repaired_patterns
from harness.channels.whatsapp.numbers import typed_number
from harness.config import ConfigSource, Settings, load_config

__all__ = ["check_config", "repaired_patterns"]


def check_config(
    config: ConfigSource, profile: str | None = None, *, bot_number: str | None = None
) -> pd.DataFrame:
    """A row for each finding, errors first: `severity`, `key`, `problem` and `fix`. A sound config has none.

    An `error` means that the config can't work in groups. A config doesn't state the bot's own number, so
    without `bot_number` it is inferred from the mention patterns or `selfChatMode`, where they give it away.
    """
    config = load_config(config)
    settings = Settings(config, config.profile(profile))
    own_number = None if bot_number is None else typed_number(bot_number, "bot_number")

    found = [
        *access.findings(settings),
        *keys.findings(settings),
        *waking.findings(settings, own_number),
        *conduct.findings(settings, own_number),
    ]
    # Agents that share a key would each report it.
    distinct = sorted(dict.fromkeys(found), key=lambda finding: finding.severity != "error")
    table = pd.DataFrame(distinct, columns=list(Finding._fields), dtype="str")
    table.attrs["profile"] = settings.profile.name
    return table
