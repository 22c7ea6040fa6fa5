"""Where a `${VARIABLE}` gets its value."""

import pytest

from harness import load_config
from tests.support import ANA, BEN, CAL, config

WITH_OWNER = config({"allowFrom": ["${OWNER}"]})


@pytest.fixture(autouse=True)
def _unset(monkeypatch):
    monkeypatch.delenv("OWNER", raising=False)


def owners(source):
    return load_config(source).document["channels"]["whatsapp"]["allowFrom"]


@pytest.mark.parametrize("file", ["copy/.env", ".openclaw/.env", ".config/openclaw/gateway.env"])
@pytest.mark.parametrize(
    "line", [f"OWNER={ANA}", f'export OWNER="{ANA}" # me', f"\ufeffOWNER = '{ANA}'\r\n?!"]
)
def test_a_variable_is_read_from_the_gateways_files(write, file, line):
    write(line, file)
    assert owners(write(WITH_OWNER, "copy/openclaw.json")) == [ANA]


def test_the_environment_comes_first_then_the_state_folder_then_the_config(write, monkeypatch):
    path = write(WITH_OWNER | {"env": {"vars": {"OWNER": CAL}}})
    write(f"OWNER={BEN}", "state/.env")
    assert owners(path) == [CAL]
    monkeypatch.setenv("OPENCLAW_STATE_DIR", "~/state")
    assert owners(path) == [BEN]
    monkeypatch.setenv("OWNER", ANA)
    assert owners(path) == [ANA]


def test_an_empty_variable_is_left_unresolved(monkeypatch):
    monkeypatch.setenv("OWNER", "")
    assert owners(WITH_OWNER) == ["${OWNER}"]
    assert "uses ${OWNER}, which has no value" in load_config(WITH_OWNER).warnings[0]


def test_the_files_stay_shut_unless_a_kept_key_needs_them(write, monkeypatch):
    write("TOKEN=secret", ".env")
    monkeypatch.setattr("harness.config.variables.read_bytes", lambda *_: pytest.fail("It was opened."))
    assert owners(write(config(channels={"telegram": {"botToken": "${TOKEN}"}}))) == [ANA]
