"""The body that the gateway reads of a message."""

from harness.messages import Message
from harness.patterns import trim


def body_of(message: Message) -> str:
    return trim(message.text) or (f"<media:{message.media}>" if message.media else "")
