"""Messages as chat bubbles."""

from collections.abc import Sequence

from harness.messages import Message
from harness.patterns import Pattern
from harness.views.blocks import Bubble
from harness.views.tables import highlighted
from harness.wording import shortened

_LONGEST_TEXT = 2000


def bubble(message: Message, patterns: Sequence[Pattern] = ()) -> Bubble:
    about = [message.id, f"{message.time:%a %d %b %H:%M}" if message.time else ""]
    if message.quote:
        about.append(f"quoting “{shortened(message.quote.text, 40)}”")
    content = highlighted(message, () if message.by_agent else patterns, _LONGEST_TEXT)
    sender = "Heartbeat" if message.heartbeat else message.shown_sender
    return Bubble(sender, content, " · ".join(filter(None, about)), by_agent=message.by_agent)
