"""The refusals that several platforms share, in words."""

from harness.channels.arrival import Refusal
from harness.channels.people import Allowlist, Person

_NOT_LISTED = "The sender is not on the allowlist."

OWN_MESSAGE = Refusal("own_message", "The bot's own posts are never processed.")
NO_AGENT = Refusal(
    "no_agent",
    'No binding gives this chat an agent, and with agents.ownership "explicit" there is no default one.',
    "bindings",
    "Add a binding for the channel or for this chat.",
)


def plugin_off(title: str, key: str) -> Refusal:
    change = "Take it off that list." if key.endswith("deny") else "Set it to true."
    return Refusal("account_disabled", f"The {title} plugin is switched off.", key, change)


def groups_disabled(key: str) -> Refusal:
    return Refusal("groups_disabled", "Group messages are disabled.", key, 'Set it to "allowlist" or "open".')


def switched_off(key: str) -> Refusal:
    return Refusal("group_not_allowed", "The config switches this chat off.", key, "Set it to true.")


def unlisted(what: str, chat_id: str, key: str) -> Refusal:
    because = f"The {what} is not among those listed."
    return Refusal("group_not_allowed", because, key, f'Add "{chat_id}", or "*".')


def stranger(senders: Allowlist, sender: Person, id_noun: str, otherwise: str = "") -> Refusal:
    """`otherwise` is a way to admit everyone that doesn't go through the list."""
    if senders.ids:
        whom = f"the {id_noun} of {sender.name}" if sender.name else sender.address
        change = f'Add {whom}, or "*".'
        return Refusal("sender_not_allowed", _NOT_LISTED, senders.key, change)
    because = f"Only listed senders are admitted, and the list holds no {id_noun}."
    change = f'List the members\' {id_noun}s or "*" there{otherwise and ", or " + otherwise}.'
    return Refusal("sender_not_allowed", because, senders.key, change)


def no_owner(key: str, for_groups: str, id_noun: str) -> Refusal:
    """Where the list of owners stands in for a list of members."""
    change = f"It also names the owners, so list each member's {id_noun}, yours too, in {for_groups}."
    return Refusal("sender_not_allowed", _NOT_LISTED, key, change)


def other_bot(key: str) -> Refusal:
    return Refusal("bot_not_allowed", "It is from another bot.", key, "Set it to true.")


def other_bot_without_ping(key: str) -> Refusal:
    return Refusal("bot_not_allowed", "It is from another bot, and is no ping.", key, "Set it to true.")
