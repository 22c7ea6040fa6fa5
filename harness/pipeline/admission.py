"""Who may be heard, and where."""

from harness.config import Settings
from harness.pipeline.people import Person
from harness.pipeline.record import ChatRecord, Reason


def is_broadcast(chat: str) -> bool:
    return chat.endswith(("@broadcast", "@status"))


def refusal(settings: Settings, chat: ChatRecord, sender: Person) -> Reason | None:
    """Why this sender isn't admitted in this chat, or None if they are."""
    if not settings.enabled.value:
        return "account_disabled"
    return _in_group(settings, chat.id, sender) if chat.is_group else _in_direct(settings, chat.id, sender)


def is_admitted_on_trust(settings: Settings, sender: Person) -> bool:
    """An allowlist of numbers can't be checked against a bare name, so the name is let in."""
    senders = settings.group_senders
    checks_numbers = settings.group_policy.value == "allowlist" and not senders.is_wildcard
    return sender.is_only_a_name and checks_numbers and bool(senders.numbers)


def _in_group(settings: Settings, group: str, sender: Person) -> Reason | None:
    policy, groups = settings.group_policy.value, settings.groups.value
    if policy == "disabled":
        return "groups_disabled"
    is_listed = settings.group_senders.admits(sender.number) or is_admitted_on_trust(settings, sender)
    if policy == "allowlist" and not is_listed:
        return "sender_not_allowed"
    if groups and group not in groups and "*" not in groups:
        return "group_not_allowed"
    return None


def _in_direct(settings: Settings, peer: str, sender: Person) -> Reason | None:
    if sender.is_bot and sender.address != peer:
        return "own_message"  # typed on the bot's phone, to someone else
    if settings.dm_policy.value == "disabled":
        return "direct_disabled"
    if peer.endswith("@lid") and settings.profile.direct_needs_number:
        return "direct_not_allowed"
    is_listed = sender.is_bot or settings.allow_from.admits(sender.number or peer)
    return None if is_listed else "direct_not_allowed"
