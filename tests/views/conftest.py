import pytest

from tests.support import chat, config, patterns, say

HOSTILE = [
    "<script>alert(1)</script>",
    "$x^$",
    "[red]",
    "a | b",
    "=1+1",
    "![x](http://127.0.0.1/x)",
    "`` ` **b**",
]


@pytest.fixture
def hostile():
    """A chat and config whose text, names and patterns all look like markup."""
    messages = [say(f"{text} nova", name=text, addressed=False) for text in HOSTILE]
    return chat(*messages, say("hey", addressed=True), name="<script>"), config(
        messages=patterns("nova", "<script>|a", "$x^$")
    )
