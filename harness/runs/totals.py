"""What a replay adds up to: replies, silences and model calls."""

from dataclasses import dataclass

from harness.runs.result import Result


@dataclass(frozen=True, slots=True)
class Totals:
    wakes: int
    replies: int
    silences: int  # the model chose to say nothing
    failures: int  # the model gave no answer
    notices: int
    leaks: int
    idle_typing: int  # the typing indicator showed, and no reply came
    model_calls: int
    input_tokens: int
    output_tokens: int
    estimated_input_tokens: int
    estimated_cached_tokens: int


def totals(result: Result) -> Totals:
    turns = result.record.turns
    usages = [turn.usage for turn in turns] + [command.usage for command in result.record.commands.values()]
    return Totals(
        wakes=len(turns),
        replies=int(result.has_outcome("replied").sum()),
        silences=int(result.has_reason("no_reply").sum()),
        failures=int(result.has_reason("no_answer").sum()),
        notices=sum(turn.notice for turn in turns),
        leaks=sum(turn.leak for turn in turns),
        idle_typing=sum(turn.typing and turn.reply is None for turn in turns),
        model_calls=sum(usage.model_calls for usage in usages),
        input_tokens=sum(usage.input_tokens for usage in usages),
        output_tokens=sum(usage.output_tokens for usage in usages),
        estimated_input_tokens=sum(usage.estimated_input_tokens for usage in usages),
        estimated_cached_tokens=sum(usage.estimated_cached_tokens for usage in usages),
    )
