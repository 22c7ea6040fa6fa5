"""One turn: asking the responder, and deciding what the group gets to see."""

from collections.abc import Callable
from dataclasses import replace
from numbers import Real

from harness.channels.arrival import NOT_A_MESSAGE, Arrival
from harness.channels.chat import Rules
from harness.config import Settings
from harness.errors import ResponderError
from harness.pipeline import delivery
from harness.pipeline.chat_state import ChatState
from harness.pipeline.earlier_turns import Entry
from harness.pipeline.history import Given
from harness.pipeline.record import Ping, Reason, ShownLine, TurnRecord, Usage
from harness.pipeline.silence import SILENT_TOKEN, shows_token, starts_like_a_reply, text_to_send
from harness.pipeline.turn import Answer, Responder, Turn

THRESHOLD = 0.5  # a score from here up is played as a reply
SCORED_REPLY = "(A reply, from a responder that only gives scores.)"
_AFTER_THE_TOOL = Answer(SILENT_TOKEN)


class Replier:
    def __init__(self, settings: Settings, responder: Responder, turn_body: Callable[[Arrival], str]) -> None:
        self._settings = settings
        self._profile = settings.profile
        self._responder = responder
        self._turn_body = turn_body

    def take_turn(
        self, state: ChatState, arrival: Arrival, given: Given, ping: Ping | None, *, may_post_notice: bool
    ) -> TurnRecord:
        session, meter, earlier, profile = (
            state.session,
            state.meter,
            state.session.earlier_turns,
            self._profile,
        )
        history, body = given.lines, self._turn_body(arrival)
        if has_own_body := body != arrival.body:
            arrival = replace(arrival, body=body, chars=arrival.chars + len(body) - len(arrival.body))
        history_chars = sum([line.chars for line in history])
        prompt_chars = history_chars + arrival.chars
        if meter.is_full(prompt_chars):
            earlier.forget()
        has_note = (session.take_note() or profile.note_on_every_turn) and state.rules.has_note
        note = session.activation if has_note else None
        visible = range(earlier.start, len(earlier.entries))
        is_room_event = state.has_room_events and ping is None
        needs_tool = state.needs_tool or is_room_event
        turn = Turn(
            arrival,
            history,
            state.writer,
            earlier.entries,
            visible,
            note,
            state.activation,
            ping is not None,
            needs_tool,
            is_room_event,
        )
        is_called_on = arrival.kind == "message" and (ping is not None or state.activation is None)
        is_owed = arrival.kind == "message" and not is_room_event and self._is_owed_reply(state, ping)

        usage = Usage()
        answer, text = self._ask(turn, state, usage, prompt_chars)
        if (text is None or needs_tool) and delivery.asks_again(answer, text, turn, profile, is_owed=is_owed):
            answer, text = self._ask(replace(turn, attempt=2), state, usage, prompt_chars)
        has_failed = text is None and is_owed and delivery.is_failure(answer, profile)
        notice = has_failed and may_post_notice and not state.denies_sending
        undelivered = (
            None if text is None else delivery.why_undelivered(answer, turn, is_denied=state.denies_sending)
        )
        reply = None if text is None or undelivered else _as_posted(text, answer, turn, state)
        writes = text is not None or starts_like_a_reply(answer.text, profile)
        record = TurnRecord(
            seq=arrival.seq,
            order=arrival.order,
            visible_from=earlier.visible_from(arrival),
            history=tuple([line.seq for line in history]),
            history_tokens=meter.tokens(history_chars),
            note=note,
            output=answer.text,
            reply=reply,
            notice=notice,
            leak=reply is not None and shows_token(answer.text),
            typing=arrival.kind == "message"
            and not (is_room_event or state.denies_sending)
            and self._types(state.rules, is_called_on or needs_tool, writes, notice),
            cut_off=answer.cut_off,
            usage=usage,
            score=answer.score,
            undelivered=undelivered,
            is_room_event=is_room_event,
            body=body if has_own_body else None,
        )
        if not given.is_plain:
            record.shown = tuple(map(_shown, history))
            record.history = tuple(dict.fromkeys(line.seq for line in history if line.seq != NOT_A_MESSAGE))

        kept_answer = None if state.has_agent_lines else text
        kept_history = history if profile.injected_history_stays else ()
        kept_chars = (prompt_chars if kept_history else arrival.chars) + len(kept_answer or "")
        session.add_turn(Entry(arrival, kept_history, kept_answer, meter.turn_chars + kept_chars))
        state.end_turn(has_failed=has_failed, got_notice=notice)
        return record

    def _ask(
        self, turn: Turn, state: ChatState, usage: Usage, prompt_chars: int
    ) -> tuple[Answer, str | None]:
        given = self._responder(turn)
        answer = Answer(given) if isinstance(given, str) else _as_answer(given, turn)
        state.meter.count(usage, prompt_chars, answer, turn.time)
        if answer.used_tool:  # the model is called once more, with the tool's result
            state.meter.count(usage, prompt_chars + len(answer.text), _AFTER_THE_TOOL, turn.time)
        return answer, text_to_send(answer.text, self._profile)

    def _is_owed_reply(self, state: ChatState, ping: Ping | None) -> bool:
        is_owed_for_ping = ping is not None and self._profile.ping_is_owed_reply
        return is_owed_for_ping or state.activation is None or self._settings.forbids_silence

    def _types(self, rules: Rules, is_expected: bool, writes: bool, has_notice: bool) -> bool:
        if rules.typing in ("always", "never") or has_notice:
            return rules.typing != "never"
        mode = self._settings.typing_mode
        if mode is None:
            at_once = is_expected or rules.typing == "as_for_a_ping" or self._profile.types_at_once_by_default
            mode = "instant" if at_once else "message"
        return mode == "instant" or (writes and mode != "never")


def reason_for(turn: TurnRecord, arrival: Arrival, is_ping: bool, is_group: bool) -> Reason:
    if turn.reply is None:
        return turn.undelivered or ("no_reply" if turn.output.strip() else "no_answer")
    if is_group:
        return "mentioned" if is_ping else "always_on"
    return "heartbeat" if arrival.kind == "heartbeat" else "direct_message"


def _as_answer(given: object, turn: Turn) -> Answer:
    if isinstance(given, Real) and 0 <= (score := float(given)) <= 1:
        return Answer(
            SCORED_REPLY if score >= THRESHOLD else SILENT_TOKEN, score=score, used_tool=turn.needs_tool
        )
    if isinstance(given, Answer) and isinstance(given.text, str):
        return given
    raise ResponderError(
        f"Message {turn.message_id}: the responder returned {given!r}. "
        "It must return text, an Answer or a score from 0 to 1; for silence, 'NO_REPLY'."
    )


def _shown(line: Arrival) -> ShownLine:
    is_message = line.seq != NOT_A_MESSAGE and not line.sender.is_agent
    return ShownLine(line.seq if is_message else None, line.sender.label, line.body)


def _as_posted(text: str, answer: Answer, turn: Turn, state: ChatState) -> str:
    if answer.used_tool and state.rules.repeats_tool_reply and not turn.needs_tool:
        return f"{text}\n{text}"
    return text if text.startswith(prefix := state.response_prefix) else f"{prefix} {text}"
