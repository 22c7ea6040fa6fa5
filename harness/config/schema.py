"""The keys of `openclaw.json` that the pipeline uses. Whatever isn't declared here is never kept."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

GroupPolicy = Literal["open", "disabled", "allowlist"]
TypingMode = Literal["never", "instant", "thinking", "message"]
Count = Annotated[int, Field(ge=0, le=10**12, strict=True)]
Flag = Annotated[bool, Field(strict=True)]


class Section(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, frozen=True, coerce_numbers_to_str=True)


class GroupChat(Section):
    mention_patterns: list[str] | None = None
    history_limit: Count | None = None


class GroupEntry(Section):
    require_mention: Flag | None = None


class Account(Section):
    enabled: Flag | None = None
    dm_policy: Literal["pairing", "allowlist", "open", "disabled"] | None = None
    group_policy: GroupPolicy | None = None
    allow_from: list[str] | None = None
    group_allow_from: list[str] | None = None
    groups: dict[str, GroupEntry] | None = None
    history_limit: Count | None = None
    response_prefix: str | None = None
    self_chat_mode: Flag | None = None


class WhatsApp(Account):
    accounts: dict[str, Account] = {}
    default_account: str | None = None


class Channels(Section):
    whatsapp: WhatsApp = WhatsApp()


class Identity(Section):
    name: str | None = None
    emoji: str | None = None


class Agent(Section):
    id: str | None = None
    default: Flag = False
    identity: Identity = Identity()
    group_chat: GroupChat = GroupChat()


class SilentReply(Section):
    group: Literal["allow", "disallow"] | None = None


class AgentDefaults(Section):
    typing_mode: TypingMode | None = None
    silent_reply: SilentReply = SilentReply()


class Agents(Section):
    listed: list[Agent] = Field(default=[], alias="list")
    entries: dict[str, Agent] = {}
    defaults: AgentDefaults = AgentDefaults()


class Peer(Section):
    kind: str
    id: str


class Match(Section):
    channel: str = ""
    account_id: str | None = None
    peer: Peer | None = None


class Binding(Section):
    agent_id: str
    match: Match = Match()


class ByChannel(Section):
    whatsapp: Count | None = None


class Inbound(Section):
    debounce_ms: Count | None = None
    by_channel: ByChannel = ByChannel()


class Messages(Section):
    group_chat: GroupChat = GroupChat()
    inbound: Inbound = Inbound()
    response_prefix: str | None = None


class Reset(Section):
    mode: Literal["daily", "idle", "none"] | None = None
    at_hour: Annotated[Count, Field(le=23)] = 4
    idle_minutes: Count | None = None


class Session(Section):
    dm_scope: str | None = None
    reset: Reset | None = None


class Commands(Section):
    owner_allow_from: list[str] | None = None


class Surface(Section):
    silent_reply: SilentReply = SilentReply()


class Surfaces(Section):
    whatsapp: Surface = Surface()


class Meta(Section):
    last_touched_version: str | None = None


class Root(Section):
    meta: Meta = Meta()
    channels: Channels = Channels()
    agents: Agents = Agents()
    bindings: list[Binding] = []
    messages: Messages = Messages()
    session: Session = Session()
    commands: Commands = Commands()
    surfaces: Surfaces = Surfaces()
