"""One turn: asking the responder, and deciding what the group gets to see."""

from collections.abc import Sequence
from dataclasses import replace

from harness.config import Settings
from harness.errors import ResponderError
from harness.pipeline.arrival import Arrival
from harness.pipeline.record import Reason, TurnRecord, Usage
from harness.pipeline.room import Room
from harness.pipeline.silence import HEARTBEAT_TOKEN, shows_token, text_to_send
from harness.pipeline.transcript import Entry
from harness.pipeline.turn import Answer, Responder, Turn


class Replier:
    def __init__(self, settings: Settings, responder: Responder) -> None:
        self._settings = settings
        self._profile = settings.profile
        self._responder = responder

    def take_turn(
        self, room: Room, arrival: Arrival, history: Sequence[Arrival], is_ping: bool
    ) -> TurnRecord:
        session, meter, transcript, profile = room.session, room.meter, room.session.transcript, self._profile
        history_chars = sum([line.chars for line in history])
        prompt_chars = history_chars + arrival.chars
        if meter.is_full(prompt_chars):
            transcript.forget()
        note = session.activation if session.take_note() or profile.note_on_every_turn else None
        visible = range(transcript.start, len(transcript.entries))
        turn = Turn(
            arrival, history, room.venue, transcript.entries, visible, note, session.activation, is_ping
        )
        is_called_on = arrival.kind == "message" and (is_ping or session.activation is None)
        is_required = self._requires_reply(arrival, is_called_on)

        usage = Usage()
        answer, text = self._ask(turn, room, usage, prompt_chars)
        if text is None and is_required and HEARTBEAT_TOKEN not in answer.text:
            answer, text = self._ask(replace(turn, attempt=2), room, usage, prompt_chars)
        notice = text is None and is_required
        record = TurnRecord(
            seq=arrival.seq,
            order=arrival.order,
            visible_from=transcript.visible_from(arrival),
            history=tuple([line.seq for line in history]),
            history_tokens=meter.tokens(history_chars),
            note=note,
            output=answer.text,
            reply=text and _with_prefix(text, room.response_prefix),
            notice=notice,
            leak=text is not None and shows_token(answer.text),
            typing=arrival.kind == "message" and (notice or self._types(is_called_on, text is not None)),
            cut_off=answer.cut_off,
            usage=usage,
        )

        kept_answer = None if room.has_agent_lines else text
        kept_history = history if profile.injected_history_stays else ()
        kept_chars = (prompt_chars if kept_history else arrival.chars) + len(kept_answer or "")
        transcript.add(Entry(arrival, kept_history, kept_answer, meter.turn_chars + kept_chars))
        session.turns += 1
        return record

    def _ask(self, turn: Turn, room: Room, usage: Usage, prompt_chars: int) -> tuple[Answer, str | None]:
        answer = self._responder(turn)
        if isinstance(answer, str):
            answer = Answer(answer)
        if not isinstance(answer, Answer) or not isinstance(answer.text, str):
            raise ResponderError(
                f"Message {turn.message_id}: the responder returned {answer!r}. "
                "It must return text or an Answer; for silence, 'NO_REPLY'."
            )
        room.meter.count(usage, prompt_chars, answer, turn.time)
        return answer, text_to_send(answer.text, self._profile)

    def _requires_reply(self, arrival: Arrival, is_called_on: bool) -> bool:
        if not self._profile.requires_reply or arrival.kind == "heartbeat":
            return False
        return is_called_on or not self._settings.allows_silence.value

    def _types(self, is_called_on: bool, has_text: bool) -> bool:
        mode = self._settings.typing_mode
        if mode is None:
            mode = "instant" if is_called_on or self._profile.types_at_once_by_default else "message"
        return mode == "instant" or (has_text and mode != "never")


def reason_for(turn: TurnRecord, arrival: Arrival, is_ping: bool, is_group: bool) -> Reason:
    if turn.reply is None:
        return "no_reply" if turn.output.strip() else "no_answer"
    if is_group:
        return "mentioned" if is_ping else "always_on"
    return "heartbeat" if arrival.kind == "heartbeat" else "direct_message"


def _with_prefix(text: str, prefix: str) -> str:
    return text if text.startswith(prefix) else f"{prefix} {text}"
