"""Everything that the gateway holds for one chat."""

from dataclasses import dataclass

from harness.config import Settings
from harness.messages import Group, Header
from harness.pipeline.costs import Meter
from harness.pipeline.history import Pending
from harness.pipeline.people import Directory
from harness.pipeline.record import ChatRecord
from harness.pipeline.sessions import Session
from harness.pipeline.turn import Venue


@dataclass(slots=True)
class Room:
    venue: Venue
    pending: Pending
    session: Session  # direct chats may share one, and its meter
    meter: Meter
    response_prefix: str
    has_agent_lines: bool  # if so, they stand in the session in place of generated replies


def venue_of(name: str, chat: ChatRecord, header: Header, settings: Settings) -> Venue:
    return Venue(
        chat=chat,
        group=header.groups.get(name, Group()),
        directory=Directory(header),
        bot_name=settings.agent(chat.agent_id).value.identity.name or header.bot.name,
        prompt_ends_with_sender=chat.is_group and settings.profile.prompt_ends_with_sender,
    )
