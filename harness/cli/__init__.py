"""The `harness` command. Commands import the library only as they run, so that `--help` is instant."""

import io
import sys

from harness.cli import analysing, auditing, preparing, replaying, tuning  # noqa: F401  they register commands
from harness.cli.app import app
from harness.cli.terminal import complain
from harness.errors import HarnessError

BAD_INPUT = 2  # 1 is for a check or gate that fails


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every terminal can show every chat
    try:
        app(prog_name="harness")
    except HarnessError as error:
        complain(f"Error: {error}")
        sys.exit(BAD_INPUT)
