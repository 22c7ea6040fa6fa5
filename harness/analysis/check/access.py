"""Findings about who is admitted, and in which groups."""

import re
from collections.abc import Iterator

from harness.analysis.check.finding import Finding, Severity, as_typed
from harness.analysis.check.groups import GROUP_SUFFIX, whatsapp
from harness.channels.whatsapp.numbers import phone_number
from harness.config import Settings

_GROUP_ID = re.compile(rf"[^\s@:]+{re.escape(GROUP_SUFFIX)}")
_BARE_GROUP_ID = re.compile(r"[0-9]{15,}|[0-9]{7,}-[0-9]{9,}")
_ACCESS_GROUP = "accessGroup:"


def findings(settings: Settings) -> Iterator[Finding]:
    yield from _switched_off(settings)
    yield from _empty_allowlist(settings)
    yield from _ignored_senders(settings)
    yield from _odd_senders(settings)
    yield from _odd_groups(settings)


def _switched_off(settings: Settings) -> Iterator[Finding]:
    own_list = whatsapp(settings).group_allow_from.key
    if not settings.enabled.value:
        problem = "The account is disabled, so every message is dropped."
        yield Finding("error", settings.enabled.key, problem, "Set it to true.")
    if settings.group_policy.value == "disabled":
        yield Finding(
            "error",
            settings.group_policy.key,
            "Groups are disabled, so every group message is dropped.",
            f'Set it to "open", or to "allowlist" with the numbers in {own_list}.',
        )


def _empty_allowlist(settings: Settings) -> Iterator[Finding]:
    policy, senders = settings.group_policy, whatsapp(settings).group_senders
    own_list = whatsapp(settings).group_allow_from.key
    if policy.value == "allowlist" and not any(map(_may_admit_someone, senders.entries)):
        yield Finding(
            "error",
            senders.key,
            'The group policy is "allowlist" and the list admits no one, so every group message is dropped.',
            f'List the members\' numbers in {own_list}, or set {policy.key} to "open".',
        )


def _ignored_senders(settings: Settings) -> Iterator[Finding]:
    # `allowFrom` is no finding: it still names the owners, and who may write directly.
    policy, senders = settings.group_policy, whatsapp(settings).group_allow_from
    if policy.value == "open" and senders.entries and not senders.is_wildcard:
        yield Finding(
            "warning",
            senders.key,
            'The group policy is "open", which ignores this list, so anyone in a group can wake the agent.',
            f'Set {policy.key} to "allowlist", or remove the list.',
        )


def _odd_senders(settings: Settings) -> Iterator[Finding]:
    for senders in (whatsapp(settings).allow_from, whatsapp(settings).group_allow_from):
        for entry in senders.entries:
            if entry.endswith(GROUP_SUFFIX):
                problem = "is a group id, but this list holds senders, so it admits no one."
                fix = f"Move it to {whatsapp(settings).groups.key}, and list the members' numbers here."
            elif entry.startswith(_ACCESS_GROUP):
                problem = "is an access group, which is not modelled. Results leave its members out."
                fix = "To replay their messages, list their numbers here."
            elif not _may_admit_someone(entry):
                problem = "is not a phone number with a country code, so it admits no one."
                fix = 'Write the number in international form, such as "+15555550101".'
            else:
                continue
            yield Finding("warning", senders.key, f"{as_typed(entry)} {problem}", fix)


def _odd_groups(settings: Settings) -> Iterator[Finding]:
    groups = whatsapp(settings).groups
    odd = [name for name in groups.value if name != "*" and not _GROUP_ID.fullmatch(name)]
    admits_none = len(odd) == len(groups.value)
    severity: Severity = "error" if admits_none else "warning"
    effect = "Only listed groups are admitted, so none is." if admits_none else "Its settings apply nowhere."
    for name in odd:
        fix = (
            f"Write {as_typed(name + GROUP_SUFFIX)}."
            if _BARE_GROUP_ID.fullmatch(name)
            else f'Use the id that ends in {GROUP_SUFFIX}, from the gateway\'s log, or "*" for every group.'
        )
        yield Finding(severity, f"{groups.key}.{name}", f"{as_typed(name)} is not a group id. {effect}", fix)


def _may_admit_someone(entry: str) -> bool:
    if entry == "*" or entry.startswith(_ACCESS_GROUP) or "${" in entry:
        return True  # only the gateway knows who the last two stand for
    number = phone_number(entry)
    return number is not None and not number.startswith("+0")  # no country code starts with 0
