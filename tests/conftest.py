from pathlib import Path

import matplotlib
import pytest
from hypothesis import settings

import harness

matplotlib.use("agg")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def family():
    return harness.load_dataset("family"), harness.load_config("family")


@pytest.fixture(scope="session")
def irc():
    """The folder that holds the IRC corpus's `dev` and `train`, which this project may not carry."""
    folder = ROOT.parent / "shared" / "ubuntu-irc"
    if not folder.is_dir():
        pytest.skip("the Ubuntu IRC corpus is not here; see datasets/README.md")
    return folder
