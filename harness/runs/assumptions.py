"""Filling in from the config what a chat doesn't say, so that a real config works on a bare export."""

from harness.chats.dataset import Dataset
from harness.chats.options import with_bot
from harness.config import Settings
from harness.errors import DatasetError
from harness.messages import phone_number


def assume_bot(dataset: Dataset, settings: Settings) -> Dataset:
    """In an export, a participant with an agent's name is taken to be the bot."""
    if not dataset.header.from_export or dataset.header.bot.name:
        return dataset
    shown = {
        who.casefold(): who for message in dataset.records for who in (message.sender, *message.mentions)
    }
    for agent in settings.agents.values():
        if name := shown.get((agent.value.identity.name or "").strip().casefold()):
            warning = (
                f"{name} is taken to be the bot, from {agent.key}.identity. "
                "If not, give bot_name= or --bot-name."
            )
            return with_bot(dataset, name, None).derive(warnings=[warning])
    return dataset


def assume_group(dataset: Dataset, settings: Settings) -> tuple[dict[str, str], list[str]]:
    """The listed group that a chat without an id is taken to be, and a warning that says so."""
    listed = [group for group in settings.groups.value if group != "*"]
    chats = dataset.column("chat").unique() if listed else []
    nameless = [chat for chat in chats if "@" not in chat and not phone_number(chat) and chat not in listed]
    if len(nameless) != 1:
        return {}, []
    if len(listed) > 1:
        raise DatasetError(
            f"{dataset.name}: doesn't say which group it is, and {settings.config.name} lists several. "
            f"Choose with group= or --group: {', '.join(listed)}."
        )
    warning = (
        f"The chat is taken to be {listed[0]}, the one group in the config. If not, give group= or --group."
    )
    return {nameless[0]: listed[0]}, [warning]
