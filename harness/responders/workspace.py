"""The files in an agent's workspace that the gateway puts in every system prompt."""

import os
from pathlib import Path

from harness import limits
from harness.errors import ResponderError
from harness.files import read_text
from harness.wording import listed

# MEMORY.md is left out: it is private, and newer releases of the gateway keep it out of groups too.
FILES = ("AGENTS.md", "SOUL.md", "TOOLS.md", "IDENTITY.md", "USER.md")
_CHARS_OF_EACH, _CHARS_IN_ALL = 20_000, 60_000  # the gateway's defaults


def workspace_prompt(folder: Path) -> str:
    """Each file that is there, under its name, and cut where the gateway's limits would cut it."""
    present = [name for name in FILES if os.path.isfile(folder / name)]  # noqa: PTH113  it never raises
    if not present:
        raise ResponderError(
            f"{folder}: has none of {listed(FILES)}. Give a workspace, such as ~/.openclaw/workspace."
        )
    sections, chars_left = ["# Project Context"], _CHARS_IN_ALL
    for name in present:
        whole = read_text(folder / name, limits.CHAT_BYTES).replace("\r\n", "\n").strip()
        if text := whole[: min(_CHARS_OF_EACH, chars_left)]:
            sections.append(f"## {name}\n\n{text}" + "\n[The rest is cut off]" * (text != whole))
            chars_left -= len(text)
    return "\n\n".join(sections)
