"""WhatsApp: a person is a phone number, and the bot may share its own with its owner."""

from harness.channels.whatsapp.channel import WhatsApp

__all__ = ["WhatsApp"]
