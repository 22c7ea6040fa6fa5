"""Saving never damages what was there, and leaves nothing behind."""

import subprocess
import sys

import pytest

from harness.errors import HarnessError
from harness.files import replacing, write_text


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_file_and_its_draft_keep_the_permissions(tmp_path, mode):
    path = tmp_path / "private.json"
    path.touch()
    path.chmod(mode)
    with replacing(path) as draft:
        assert draft.stat().st_mode & 0o777 == mode
        draft.write_text("new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", mode)


def test_a_link_stays_a_link_even_before_its_file_exists(tmp_path):
    link, real = tmp_path / "link.json", tmp_path / "synced" / "real.json"
    link.symlink_to(real)
    for text in ("first", "second"):
        write_text(link, text)
        assert (link.is_symlink(), real.read_text()) == (True, text)


def test_a_killed_save_changes_nothing_and_the_next_one_removes_its_draft(tmp_path):
    path = tmp_path / "labels.json"
    path.write_text("old")
    dies = (
        "import os, pathlib, sys, harness.files\n"
        "with harness.files.writing(pathlib.Path(sys.argv[1])) as file: file.write('half'); os._exit(1)"
    )
    subprocess.run([sys.executable, "-c", dies, path], check=False)
    assert (path.read_text(), len(list(tmp_path.iterdir()))) == ("old", 2)
    write_text(path, "new")
    assert list(tmp_path.iterdir()) == [path]


def test_of_two_writes_at_once_one_wins_whole_and_other_files_are_left_alone(tmp_path):
    with replacing(tmp_path / "a") as first, replacing(tmp_path / "b") as other:
        first.write_text("first")
        other.write_text("other")
        write_text(tmp_path / "a", "second")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a": "second", "b": "other"}


def test_a_folder_is_never_replaced(tmp_path):
    with pytest.raises(HarnessError, match="is a folder"):
        write_text(tmp_path, "text")
