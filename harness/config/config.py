"""`Config`: the part of a gateway config that bears on group chats."""

import hashlib
import json
from collections.abc import Sequence
from typing import Any, Self

from pydantic import ValidationError

from harness.config import blocks, editing, schema
from harness.config.pruning import Notice
from harness.errors import ConfigError
from harness.messages import DEFAULT_CHANNEL, Activation
from harness.profiles import Profile, choose_profile


class Config:
    """A checked gateway config. Get one from `load_config`, and variations from `replace`."""

    def __init__(
        self,
        document: dict[str, Any],
        name: str = "config",
        account: str | None = None,
        notices: tuple[Notice, ...] = (),
    ) -> None:
        self.document = document
        self.name = name
        self.account = account
        self.notices = notices
        try:
            self.root = schema.Root.model_validate(document)
        except ValidationError as error:
            raise ConfigError(f"{name}: {_describe(error)}") from None
        written = self.root.channels.written().values() or [blocks.Block()]
        accounts = list(
            dict.fromkeys(known.lower() for block in written for known in block.accounts or ["default"])
        )
        if account is not None and account.lower() not in accounts:
            raise ConfigError(f"{name}: has no account {account!r}. Choose one of: {', '.join(accounts)}.")

    @classmethod
    def default(cls, bot_name: str | None, channel: str = DEFAULT_CHANNEL) -> Self:
        """What is played when the user gives no config: anyone may wake the bot by its name."""
        agent = {"id": "main", "identity": {"name": bot_name} if bot_name else {}}
        document = {"channels": {channel: {"groupPolicy": "open"}}, "agents": {"list": [agent]}}
        return cls(document, "the default config")

    def replace(
        self,
        *,
        mention_patterns: Sequence[str] | None = None,
        history_limit: int | None = None,
        activation: Activation | None = None,
        group_policy: blocks.GroupPolicy | None = None,
        allow_silence: bool = False,
        channel: str | None = None,
    ) -> Self:
        """A copy in which each given value holds for every agent and group, whichever key set it before.

        `allow_silence` sets `silentReply.group`, without which some releases insist on a reply.
        """
        edits = editing.edits(
            self.root,
            mention_patterns=mention_patterns,
            history_limit=history_limit,
            activation=activation,
            group_policy=group_policy,
            allow_silence=allow_silence,
            channel=channel,
        )
        return type(self)(editing.apply(self.document, edits), self.name, self.account, self.notices)

    def snippet(self, profile: str | None = None, **changes: Any) -> str:
        """The JSON5 to merge into `openclaw.json` for the same change as `replace(**changes)`."""
        edits = editing.edits(self.root, profile=self.profile(profile), **changes)
        return editing.snippet(self.root, self.document, edits)

    def profile(self, name: str | Profile | None = None) -> Profile:
        """The named profile, else the one nearest to the release that last wrote this config."""
        return choose_profile(name, self.root.meta.last_touched_version)

    @property
    def warnings(self) -> list[str]:
        return [str(notice) for notice in self.notices]

    @property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps([self.document, self.account]).encode()).hexdigest()[:12]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Config) and (self.root, self.account) == (other.root, other.account)

    def __repr__(self) -> str:
        return f"<Config {self.name}>"


def _describe(error: ValidationError) -> str:
    first = error.errors()[0]
    key = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in first["loc"])
    problem = "should be an object" if first["type"] == "model_type" else first["msg"].removeprefix("Input ")
    return f"{key.removeprefix('.')}: {problem}."
