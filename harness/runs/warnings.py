"""What a user should know about a run before trusting its figures."""

from collections import Counter
from collections.abc import Iterator

from harness.pipeline.intake import Intake
from harness.pipeline.record import BLOCKED
from harness.responders.recorded import RecordedResponder
from harness.runs.explain import why_at
from harness.runs.result import Result
from harness.wording import counted, listed


def warnings_for(result: Result, intake: Intake) -> list[str]:
    found = [
        all_dropped(result),
        *result.settings.config.warnings,
        *_ignored_patterns(result),
        *nameless_agents(result),
        *result.dataset.warnings,
        *_about_the_chat(result, intake),
        *_about_answers(result),
    ]
    return list(dict.fromkeys(filter(None, found)))


def all_dropped(result: Result) -> str | None:
    """The one thing to know if no message got through, or none in a group."""
    record, messages = result.record, result.dataset.records
    is_dropped = result.has_outcome("dropped")
    handled = (messages[seq] for seq in (~is_dropped).nonzero()[0].tolist())
    if not is_dropped.any() or any(record.chats[message.chat].is_group for message in handled):
        return None
    counts = Counter(record.reasons)
    blocks = [reason for reason in BLOCKED if counts[reason] and (is_dropped.all() or "direct" not in reason)]
    if not blocks and not is_dropped.all():
        return None
    why = why_at(result, record.reasons.index(max(blocks or counts, key=counts.__getitem__)))
    advice = f" See {why.key}. {why.change}" if why.key else ""
    return f"Every {'' if is_dropped.all() else 'group '}message was dropped. {why.because}{advice}"


def nameless_agents(result: Result) -> list[str]:
    """A warning for each agent that no typed word can wake, unless the user chose that."""
    settings = result.settings
    return [
        f"Agent {agent_id} has no mention patterns and no identity, so its name won't wake it. "
        f"Set {settings.pattern_entries(agent_id).key} or, with no config, give bot_name= or --bot-name."
        for agent_id in result.group_agents
        if settings.is_nameless(agent_id)
    ]


def _ignored_patterns(result: Result) -> Iterator[str]:
    settings = result.settings
    for agent_id in result.group_agents:
        for pattern in settings.patterns(agent_id):
            if pattern.problem:
                where = f"The pattern {pattern.source} in {settings.pattern_entries(agent_id).key}"
                yield f"{where} is ignored ({pattern.verdict}). {pattern.problem}"


def _about_the_chat(result: Result, intake: Intake) -> Iterator[str]:
    settings, dataset = result.settings, result.dataset
    if names := sorted(intake.admitted_on_trust):
        yield (
            f"The numbers of {listed(names)} are unknown, so they were admitted without checking "
            f"{settings.group_senders.key}. Give them with numbers= or --number."
        )
    if settings.debounce_ms.value and not any(
        message.time and message.time.second for message in dataset.records
    ):
        yield f"The chat's times have no seconds, so the effect of {settings.debounce_ms.key} is a guess."


def _about_answers(result: Result) -> Iterator[str]:
    turns, messages = result.record.turns, result.dataset.records
    is_recorded = result.responder == RecordedResponder.name
    if is_recorded and (lacking := sum(messages[turn.seq].reply is None for turn in turns)):
        yield f"{counted(lacking, 'turn')} had no recorded reply, and took NO_REPLY in its place."
    if failed := int(result.has_reason("no_answer").sum()):
        yield f"{counted(failed, 'turn')} got no answer from the responder. They don't count as NO_REPLY."
    if cut_off := sum(turn.cut_off for turn in turns):
        yield f"{counted(cut_off, 'answer')} reached the token limit and were cut off."
