"""Where an audit comes from: the folder, its store, and the config and release that go with them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self, get_args

from harness import bundled
from harness.audits.reading import Store, read_store
from harness.audits.stored import Form, StoredTurn
from harness.config import Config, ConfigSource, Settings, load_config
from harness.config.home import gateway_config, state_folder
from harness.errors import HarnessError
from harness.files import StrPath, user_path
from harness.profiles import Profile, choose_profile

SAMPLE = "sample"

_RECORDED: dict[Form, str] = {"wrapped": "2026.3.24", "bare": "2026.7.35", "database": "2026.9.6"}


@dataclass(frozen=True, slots=True)
class Origin:
    folder: Path
    store: Store
    config: Config | None
    config_problem: str | None  # why one that is there can't be read
    profile: Profile  # of the release that runs now
    profiles: dict[Form, Profile]  # a store can outlive an upgrade, and a message's form shows its age
    is_release_guessed: bool

    @classmethod
    def read(cls, given: StrPath | None, source: ConfigSource | None, profile: str | None) -> Self:
        folder = state_folder() if given is None else user_path(given)
        if given == SAMPLE and not folder.is_dir():
            folder = sample_folder()
        chosen = None if profile is None else choose_profile(profile)
        config, problem = None if source is None else load_config(source), None
        path = gateway_config() if given is None else folder / "openclaw.json"
        store = read_store(folder)
        if config is None and path.exists():
            try:
                config = load_config(path)
            except HarnessError as error:  # the measured figures need no config
                problem = str(error)
        form = next(
            (turn.prompt.form for turn in reversed(store.turns) if turn.prompt.cause == "message"), "database"
        )
        written = config.root.meta.last_touched_version if config else None
        release = store.release if form == "database" and store.release else written
        profiles = {each: chosen or choose_profile(None, _RECORDED[each]) for each in get_args(Form)}
        if release and not chosen:
            profiles[form] = choose_profile(None, release)
        return cls(folder, store, config, problem, profiles[form], profiles, not (release or chosen))

    @property
    def is_sample(self) -> bool:
        return self.folder == sample_folder()

    @property
    def bot_name(self) -> str | None:
        agents = Settings(self.config, self.profile).agents.values() if self.config else ()
        return next(filter(None, (agent.value.identity.name for agent in agents)), None)

    def profile_of(self, turn: StoredTurn) -> Profile:
        return self.profiles[turn.prompt.form] if turn.prompt.cause == "message" else self.profile


def sample_folder() -> Path:
    return bundled.folder("datasets") / "gateway"
