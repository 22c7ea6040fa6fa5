"""The order of the stages.

    Intake      admission → content → routing → debounce       once for a chat
    PingFinder  taps, patterns, the number, quotes             once for a set of patterns
    Gateway     echo → commands → waking → history → reply     message by message, with state

Only the last part remembers anything from one message to the next.
"""

from collections.abc import Iterable

from harness.config import Settings
from harness.pipeline import commands
from harness.pipeline.arrival import Arrival
from harness.pipeline.command_syntax import Command
from harness.pipeline.costs import CostModel, Meter
from harness.pipeline.echo import AnsweredPrompts, SentTexts
from harness.pipeline.history import Pending
from harness.pipeline.intake import Intake
from harness.pipeline.record import CommandRecord, Ping, Reason, Record
from harness.pipeline.replying import Replier, reason_for
from harness.pipeline.room import Room, venue_of
from harness.pipeline.sessions import Session
from harness.pipeline.transcript import Entry
from harness.pipeline.turn import Answer, Responder

_BARE_RESETS = ("/new", "/reset")


class Gateway:
    """A gateway that starts with no sessions, and writes what it does into `record`."""

    def __init__(
        self,
        intake: Intake,
        settings: Settings,
        found_commands: dict[int, Command],
        responder: Responder,
        cost_model: CostModel,
        record: Record,
    ) -> None:
        self._intake = intake
        self._settings = settings
        self._profile = settings.profile
        self._commands = found_commands
        self._cost_model = cost_model
        self._record = record
        self._owners = settings.owners(intake.directory.bot_number)
        self._replier = Replier(settings, responder)
        self._sent = SentTexts(settings.profile)
        self._answered = AnsweredPrompts()
        self._rooms: dict[str, Room] = {}
        self._sessions: dict[str, tuple[Session, Meter]] = {}

    def play(self, arrivals: Iterable[Arrival]) -> None:
        rooms, sent, found_commands = self._rooms, self._sent.texts, self._commands
        reasons, activations, pings = self._record.reasons, self._record.activations, self._record.pings
        chatter_is_activity = self._profile.chatter_is_activity
        for arrival in arrivals:
            seq = arrival.seq
            room = rooms.get(arrival.chat) or self._enter(arrival)
            if arrival.kind == "agent_line":
                self._keep_agent_line(room, arrival)
                continue
            if sent and arrival.body in sent:
                self._sent.forget(arrival.body)
                reasons[seq] = "echo"
                continue
            activations[seq] = activation = room.session.activation
            is_heard = activation != "mention" or seq in pings
            if seq in found_commands:
                reasons[seq], is_stored = self._command(room, arrival, found_commands[seq], is_heard)
                if not is_stored:
                    continue
            elif is_heard:
                reasons[seq] = self._turn(room, arrival, seq in pings)
                continue
            room.pending.stored.append(arrival)
            if chatter_is_activity:
                room.session.last_activity = arrival.time

    def close(self) -> None:
        self._record.evicted += sum(room.pending.evicted for room in self._rooms.values())
        self._record.sessions += [
            session.record() for session, _ in self._sessions.values() if session.is_in_store
        ]

    def _turn(self, room: Room, arrival: Arrival, is_ping: bool) -> Reason:
        session, history = room.session, room.pending.latest()
        watches_prompts = self._profile.drops_repeated_prompt and arrival.kind == "message"
        if watches_prompts and not is_ping and self._answered.is_repeat(session.key, history, arrival):
            return "echo"
        room.pending.clear()
        session.resume(arrival.time)
        session.is_in_store = True
        turn = self._replier.take_turn(room, arrival, history, is_ping)
        self._record.turns.append(turn)
        if turn.reply is not None:
            self._sent.remember(turn.reply, arrival)
            self._answered.remember(session.key, history, arrival)
        return reason_for(turn, arrival, is_ping, room.venue.chat.is_group)

    def _command(self, room: Room, arrival: Arrival, command: Command, is_heard: bool) -> tuple[Reason, bool]:
        """What became of a command, and whether it is to be stored like any other message."""
        is_group, is_owner = room.venue.chat.is_group, arrival.sender.number in self._owners
        if is_group and command.is_for_owners_only and not is_owner:
            return "activation_not_owner", True
        stands_for_ping = is_group and is_owner and not command.needs_ping
        if not is_heard and not stands_for_ping:
            return "not_mentioned", True
        bot_number = self._intake.directory.bot_number
        is_obeyed = commands.may_command(self._settings, arrival.sender, bot_number, is_group=is_group)
        if not self._reaches_agent(command, arrival, is_obeyed):
            return self._end_as_command(room, arrival, command, is_obeyed), False
        if is_obeyed and command.name == "new":
            room.session.start_anew()
        if stands_for_ping:
            self._record.pings.setdefault(arrival.seq, Ping("command"))
        return self._turn(room, arrival, arrival.seq in self._record.pings), False

    def _reaches_agent(self, command: Command, arrival: Arrival, is_obeyed: bool) -> bool:
        if not is_obeyed:
            return command.is_text_from_members
        # The model's greeting is part of a bare reset. After any other form, it is the answer to a turn.
        is_greeted = command.name == "new" and self._profile.bare_reset_calls_model
        return command.has_text or (is_greeted and arrival.body not in _BARE_RESETS)

    def _end_as_command(self, room: Room, arrival: Arrival, command: Command, is_obeyed: bool) -> Reason:
        room.session.resume(arrival.time)
        room.session.is_in_store = True
        self._record.commands[arrival.seq] = record = CommandRecord(command.name)
        if self._profile.command_clears_pending:
            record.cleared = tuple(line.seq for line in room.pending.latest())
            room.pending.clear()
        is_switch = command.name == "activation" and arrival.sender.number in self._owners
        if is_switch and not commands.may_set_activation(self._settings, arrival.sender):
            return "activation_refused"
        if not is_obeyed:
            return "command_not_owner"
        if command.name == "compact":
            room.meter.count(record.usage, 0, Answer(""), arrival.time)
        record.answer = commands.carry_out(command, room.session, self._profile)
        if command.name == "new" and self._profile.bare_reset_calls_model:
            room.meter.count(record.usage, 0, Answer(""), arrival.time)
            room.session.owes_first_note = False
        return "command"

    def _keep_agent_line(self, room: Room, arrival: Arrival) -> None:
        room.session.resume(arrival.time)
        room.session.transcript.add(Entry(arrival, (), arrival.body, arrival.chars))
        self._record.agent_lines[arrival.seq] = arrival.order

    def _enter(self, arrival: Arrival) -> Room:
        settings, header, chat = self._settings, self._intake.header, self._intake.chats[arrival.chat]
        if chat.session_key not in self._sessions:
            session = Session(chat, settings, arrival.order)
            self._sessions[chat.session_key] = (
                session,
                Meter(self._cost_model, self._profile, session.transcript),
            )
        is_self_chat = not chat.is_group and settings.is_self_chat(chat.id, self._intake.directory.bot_number)
        self._rooms[arrival.chat] = room = Room(
            venue_of(arrival.chat, chat, header, settings),
            Pending(settings.history_limit(chat.agent_id).value),
            *self._sessions[chat.session_key],
            settings.response_prefix(chat.agent_id, is_self_chat=is_self_chat),
            arrival.chat in self._intake.chats_with_agent_lines,
        )
        return room
