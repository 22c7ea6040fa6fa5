"""Why a message ended as it did, which config key decided, and what to change."""

from typing import NamedTuple

from harness.pipeline.record import OUTCOME_OF, Reason, TurnRecord
from harness.runs.result import Result
from harness.wording import counted, shortened


class Why(NamedTuple):
    because: str
    key: str | None = None
    change: str | None = None


_WITHOUT_A_KEY: dict[Reason, str] = {
    "broadcast": "Broadcasts and status updates are never processed.",
    "own_message": "The bot's own posts are never processed.",
    "duplicate": "A message with this id was already delivered in this chat.",
    "no_body": "It has no text or media, like a reaction, an edit or a deleted message.",
    "heartbeat_skipped": "Heartbeats are skipped for groups.",
    "heartbeat": "A heartbeat runs in the direct session.",
    "direct_message": "A direct message always wakes the agent.",
    "echo": "It repeats what was just sent or answered, so the gateway took it for an echo.",
    "command": "It is a command from an owner, which needs no ping.",
}
_ROUTES = {
    "tap": "It taps the bot.",
    "number": "It holds the bot's number.",
    "quote": "Its quote counts as a ping.",
    "command": "It starts with an owner's command, which needs no ping.",
}


def explanation(result: Result, seq: int) -> str:
    message, reason, why = result.dataset.records[seq], result.record.reasons[seq], why_at(result, seq)
    lines = [
        f"{message.id}  {message.shown_sender}: {shortened(message.text, 200)}",
        f"Outcome: {OUTCOME_OF[reason]} ({reason}), in profile {result.settings.profile.name}",
        f"Why: {why.because}",
        why.key and f"Config key: {why.key}",
        why.change and f"To change it: {why.change}",
        sequel(result, seq),
    ]
    return "\n".join(filter(None, lines))


def why_at(result: Result, seq: int) -> Why:
    settings, record = result.settings, result.record
    reason = record.reasons[seq]
    if reason in _WITHOUT_A_KEY:
        return Why(_WITHOUT_A_KEY[reason])
    if OUTCOME_OF[reason] == "dropped":
        return _why_blocked(result, seq)
    match reason:
        case "debounced":
            last = result.dataset.records[record.merged_into[seq]].id
            because = (
                f"Its sender wrote again within {settings.debounce_ms.value:,} ms, so it is part of {last}."
            )
            return Why(because, settings.debounce_ms.key, "Set it to 0 to handle each message alone.")
        case "command_not_owner" if settings.profile.reads_command_owners and settings.command_owners.numbers:
            because = "Only a command owner's command has an effect."
            return Why(because, settings.command_owners.key, "Add the sender's number.")
        case "activation_not_owner" | "command_not_owner":
            return Why(
                "Only an owner's command has an effect.", settings.allow_from.key, "Add the sender's number."
            )
        case "activation_refused":
            because = "This release takes /activation only from a command owner."
            return Why(because, settings.command_owners.key, "Add the sender's number.")
        case "not_mentioned":
            return _why_not_woken(result, seq)
    return _why_woken(result, seq)


def sequel(result: Result, seq: int) -> str | None:
    """What came of the decision."""
    record = result.record
    if seq in result.turn_at:
        return _turn_sequel(result, result.turn_at[seq])
    if command := record.commands.get(seq):
        cleared = command.cleared and f"It cleared {counted(len(command.cleared), 'pending message')}."
        return "\n".join(filter(None, [command.answer and f"Answer: {command.answer}", cleared or None]))
    if OUTCOME_OF[record.reasons[seq]] != "stored":
        return None
    for turn in record.turns:
        if turn.history and turn.history[-1] >= seq and seq in turn.history:
            return f"It was given to the agent as context for {result.dataset.records[turn.seq].id}."
    limit = result.settings.history_limit(record.chats[result.dataset.records[seq].chat].agent_id)
    return f"It never reached the agent as context ({limit.key} keeps {limit.value:,})."


def _why_blocked(result: Result, seq: int) -> Why:
    settings, message = result.settings, result.dataset.records[seq]
    senders, policy = settings.group_senders, settings.group_policy.key
    match result.record.reasons[seq]:
        case "account_disabled":
            return Why("The WhatsApp account is switched off.", settings.enabled.key, "Set it to true.")
        case "groups_disabled":
            return Why("Group messages are disabled.", policy, 'Set it to "allowlist" or "open".')
        case "group_not_allowed":
            group = result.record.chats[message.chat].id
            return Why("The group is not among those listed.", settings.groups.key, f'Add "{group}", or "*".')
        case "direct_disabled":
            return Why("Direct messages are disabled.", settings.dm_policy.key, 'Set it to "allowlist".')
        case "direct_not_allowed":
            return Why(
                "The sender may not write directly.", settings.allow_from.key, "Add the sender's number."
            )
    if senders.numbers:
        return Why(
            "The sender is not on the allowlist.", senders.key, f'Add the number of {message.sender}, or "*".'
        )
    change = f'List the members\' numbers or "*" there, or set {policy} to "open".'
    return Why('The group policy is "allowlist", and the list holds no number.', senders.key, change)


def _why_not_woken(result: Result, seq: int) -> Why:
    settings, message = result.settings, result.dataset.records[seq]
    chat = result.record.chats[message.chat]
    patterns = settings.patterns(chat.agent_id)
    working = ", ".join(pattern.source for pattern in patterns if not pattern.problem)
    notes = ["The group is in mention mode, and this is no ping."]
    if message.mentions and not settings.profile.patterns_count_beside_other_taps:
        notes.append("In this profile, a tap on someone else switches patterns off, and a tap on the bot is")
        notes.append(f"disregarded if its own number is in {settings.allow_from.key}.")
    notes.append(f"The patterns in force are: {working}." if working else "No pattern is in force.")
    notes += [f"{pattern.source} is ignored. {pattern.problem}" for pattern in patterns if pattern.problem]
    if message.quote and not settings.profile.quoting_bot_pings:
        notes.append("In this profile a quote is no ping.")
    change = f"Add a pattern that matches it, or set {settings.activation(chat.id).key} to false."
    return Why(" ".join(notes), settings.pattern_entries(chat.agent_id).key, change)


def _why_woken(result: Result, seq: int) -> Why:
    settings, ping = result.settings, result.record.pings.get(seq)
    chat = result.record.chats[result.dataset.records[seq].chat]
    if not chat.is_group:
        return Why(_WITHOUT_A_KEY["heartbeat" if result.dataset.records[seq].heartbeat else "direct_message"])
    if ping is None:
        change = "Set it to true, or have an owner send /activation mention."
        return Why("The group is in always mode.", settings.activation(chat.id).key, change)
    if ping.route != "pattern":
        return Why(_ROUTES[ping.route])
    key = settings.pattern_entries(chat.agent_id).key
    return Why(
        f"It matches the pattern {ping.pattern}.", key, "Narrow the pattern if this was not for the bot."
    )


def _turn_sequel(result: Result, turn: TurnRecord) -> str:
    lines = [f"The agent was given {counted(len(turn.history), 'pending message')} as context."]
    if turn.reply is not None:
        lines.append(f"Reply, from {result.responder}: {shortened(turn.reply, 200)}")
    elif turn.output.strip():
        lines.append(f"Nothing was sent: the answer from {result.responder} was {shortened(turn.output)}")
    else:
        lines.append(f"No answer came from {result.responder}.")
    if turn.notice:
        lines.append("A reply was required, so the group got a notice that none came.")
        if turn.note and turn.seq not in result.record.pings:
            lines.append(f'Set {result.settings.allows_silence.key} to "allow" to permit silence.')
    return "\n".join(lines)
