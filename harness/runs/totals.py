"""What a replay adds up to: replies, silences and model calls."""

from dataclasses import astuple, dataclass

from harness.runs.intervals import Flags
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

    def __add__(self, other: "Totals") -> "Totals":
        return Totals(*map(sum, zip(astuple(self), astuple(other), strict=True)))


def totals(result: Result, is_in: Flags | None = None) -> Totals:
    """Over the flagged messages, or all. Wakes aside, a turn counts only if the responder was asked."""
    is_counted = result.was_asked if is_in is None else result.was_asked & is_in
    counted = is_counted.tolist()
    turns = [turn for turn in result.record.turns if counted[turn.seq]]
    usages = [turn.usage for turn in turns]
    usages += [command.usage for seq, command in result.record.commands.items() if counted[seq]]
    return Totals(
        wakes=int(result.woke.sum(where=True if is_in is None else is_in)),
        replies=int((result.has_outcome("replied") & is_counted).sum()),
        silences=int((result.has_reason("no_reply") & is_counted).sum()),
        failures=int((result.has_reason("no_answer") & is_counted).sum()),
        notices=sum(turn.notice for turn in turns),
        leaks=sum(turn.leak for turn in turns),
        idle_typing=sum(turn.typing and turn.reply is None for turn in turns),
        model_calls=sum(usage.model_calls for usage in usages),
        input_tokens=sum(usage.input_tokens for usage in usages),
        output_tokens=sum(usage.output_tokens for usage in usages),
        estimated_input_tokens=sum(usage.estimated_input_tokens for usage in usages),
        estimated_cached_tokens=sum(usage.estimated_cached_tokens for usage in usages),
    )
