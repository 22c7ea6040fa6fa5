"""Setting `requireMention` on groups' entries.

The entries are also an allowlist, and on some platforms a group's own entry replaces "*" whole. So an entry
is only added in a way that admits no new group, shuts none out, and keeps what "*" gave it.
"""

from collections.abc import Sequence

from harness.config.blocks import Block
from harness.config.draft import Draft
from harness.config.places import KeyPath, key_of

_MODE = "requireMention"
_LISTINGS = ("groups", "topics", "guilds", "channels")


def set_mode(draft: Draft, entry: KeyPath, is_required: bool, *, only_if_set: bool = False) -> None:
    """On an entry, and on those inside it that would overrule it."""
    keys = draft.get(entry) or {}
    if _MODE in keys or not only_if_set:
        draft.set((*entry, _MODE), is_required)
    for listing in _LISTINGS:
        for name in keys.get(listing, ()):
            set_mode(draft, (*entry, listing, name), is_required, only_if_set=True)


def set_mode_everywhere(draft: Draft, block: KeyPath, is_required: bool) -> None:
    """For every group of a channel's block, or of an account's."""
    keys = _kind_of(draft, block).model_validate(draft.get(block) or {})
    for entry in keys.mode_entries(is_account="accounts" in block):
        draft.set((*block, *entry, _MODE), is_required)


def own_entry(draft: Draft, blocks: Sequence[KeyPath], entry: tuple[str, ...]) -> KeyPath:
    """The path of a group's entry, added if need be. `blocks` are its channel's, then its account's."""
    path = next((block for block in reversed(blocks) if draft.get((*block, entry[0])) is not None), blocks[0])
    is_allowlist = _kind_of(draft, path).entries_shut_out_others
    for listing, name in zip(entry[::2], entry[1::2], strict=True):
        inherited, path = draft.get((*path, _MODE)) is not False, (*path, listing)
        entries = draft.get(path) or {}
        if name == "*":
            draft.notes.append(f'The chat shows no id to list, so this holds for all of {key_of(path)}."*".')
        elif is_allowlist and not entries:
            draft.set((*path, "*", _MODE), inherited)
        elif is_allowlist and name not in entries and "*" in entries:
            _copy_wildcard(draft, path, name)
        path = (*path, name)
    return path


def _copy_wildcard(draft: Draft, listing: KeyPath, name: str) -> None:
    wildcard, prefix = draft.get((*listing, "*")), key_of((*listing, "*", ""))
    if set(wildcard) - {_MODE}:
        draft.set((*listing, name), dict(wildcard))
    written = (key.removeprefix(prefix) for key in draft.original.origin.places if key.startswith(prefix))
    if unseen := [key for key in written if key.isidentifier() and key not in wildcard]:
        draft.notes.append(f'The entry for "*" also has {", ".join(unseen)}. Copy that to the new entry.')


def _kind_of(draft: Draft, block: KeyPath) -> type[Block]:
    return type(draft.original.root.channels.block(str(block[1])))
