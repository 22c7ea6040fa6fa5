import json

import pytest


@pytest.fixture
def write(tmp_path):
    """Write text, bytes or a JSON value to a file, and give its path."""

    def write_file(content, name="openclaw.json"):
        if not isinstance(content, str | bytes):
            content = json.dumps(content)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_file


@pytest.fixture(autouse=True)
def _no_real_gateway(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("HOME", "STATE_DIR", "CONFIG_PATH", "INCLUDE_ROOTS"):
        monkeypatch.delenv(f"OPENCLAW_{name}", raising=False)
