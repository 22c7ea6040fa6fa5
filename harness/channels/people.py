"""Senders, and the lists that admit them."""

from collections.abc import Callable
from dataclasses import dataclass

from harness.config import Setting


@dataclass(frozen=True, slots=True)
class Person:
    address: str  # their id if known, else whatever the dataset calls them
    id: str | None  # in the form that lists are compared in
    name: str | None
    label: str  # what stands before their line in a prompt
    is_agent: bool
    is_only_a_name: bool  # as in an export that shows no ids
    is_other_bot: bool = False


@dataclass(frozen=True, slots=True)
class Allowlist:
    key: str
    entries: tuple[str, ...]
    ids: frozenset[str]

    @classmethod
    def of(cls, setting: Setting[list[str] | None], id_of: Callable[[str], str | None]) -> "Allowlist":
        entries = tuple(entry.strip() for entry in setting.value or ())
        return cls(setting.key, entries, frozenset(filter(None, map(id_of, entries))))

    @property
    def is_wildcard(self) -> bool:
        return "*" in self.entries

    def admits(self, sender_id: str | None) -> bool:
        return self.is_wildcard or sender_id in self.ids

    def takes_on_trust(self, sender: Person) -> bool:
        """A list of ids can't be checked against a bare name, so the name is let in."""
        return sender.is_only_a_name and not self.is_wildcard and bool(self.ids)


def label(name: str | None, sender_id: str | None) -> str | None:
    return f"{name} ({sender_id})" if name and sender_id else name or sender_id
