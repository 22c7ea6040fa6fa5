"""The caveats that come of who was let in, which no pattern, limit or responder changes."""

from collections.abc import Iterator, Mapping

from harness.chats.dataset import Dataset
from harness.config import Settings
from harness.messages import Message
from harness.pipeline.intake import Intake
from harness.pipeline.prepared import PreparedChat
from harness.runs.result import Caveat
from harness.wording import counted, listed


def admission_caveats(
    dataset: Dataset, settings: Settings, intake: Intake, group_ids: Mapping[str, str]
) -> Iterator[Caveat]:
    key = settings.group_senders.key
    if blocked := _with_reason(dataset, intake, "sender_not_allowed"):
        opened = Settings(settings.config.replace(group_policy="open"), settings.profile)
        pings = len(PreparedChat(blocked, dataset.header, opened, group_ids).new_record(opened).pings)
        senders = {message.sender: message.shown_sender for message in blocked}
        who = f"The config blocks {len(senders):,} of the {_writers(dataset, intake)} who wrote"
        lost = (
            f"The bot never sees their {counted(len(blocked), 'message')}, "
            f"{pings:,} of which would have pinged it."
        )
        full = f"{who}: {listed(senders.values())}. {lost} They are not in {key}."
        yield Caveat("blocked", full, f"{who}. {lost}")
    if unlisted := _with_reason(dataset, intake, "group_not_allowed"):
        groups = dict.fromkeys(intake.chats[message.place].id for message in unlisted)
        lost = f"The config blocks {counted(len(groups), 'group')}, with {counted(len(unlisted), 'message')}"
        yield Caveat("blocked", f"{lost}: {listed(groups)}. See {settings.groups.key}.", f"{lost}.")
    if names := sorted(intake.admitted_on_trust):
        yield _on_trust(names, dataset, settings, intake)
    if settings.debounce_ms.value and not any(each.time and each.time.second for each in dataset.records):
        guess = f"The chat's times have no seconds, so the effect of {settings.debounce_ms.key} is a guess."
        yield Caveat.plain("import", guess)


def _on_trust(names: list[str], dataset: Dataset, settings: Settings, intake: Intake) -> Caveat:
    allowlist = settings.group_senders
    places = len(allowlist.numbers - {intake.directory.bot_number})
    writers = len(_group_senders(dataset, intake))
    room = f"The list can admit at most {min(places, writers):,} of the {_writers(dataset, intake)} who wrote"
    room += ", so the gateway would hear less than these figures say." if places < writers else "."
    remedy = "Give their numbers with numbers= or --number."
    return Caveat(
        "trust",
        f"{listed(names)} {'is' if len(names) == 1 else 'are'} known only by name, and so admitted without "
        f"checking {allowlist.key}. {room} {remedy}",
        f"{counted(len(names), 'sender')} known only by name got in unchecked. {room} {remedy}",
    )


def _with_reason(dataset: Dataset, intake: Intake, reason: str) -> list[Message]:
    if reason not in intake.reasons:
        return []
    return [message for message, its in zip(dataset.records, intake.reasons, strict=True) if its == reason]


def _group_senders(dataset: Dataset, intake: Intake) -> set[str]:
    groups = {name for name, chat in intake.chats.items() if chat.is_group}
    spoken = (each for each in dataset.records if each.place in groups and not each.by_agent)
    return {message.sender for message in spoken if not message.heartbeat}


def _writers(dataset: Dataset, intake: Intake) -> str:
    return counted(len(_group_senders(dataset, intake)), "person", "people")
