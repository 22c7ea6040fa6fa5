import pytest

import harness
from harness.errors import ResponderError
from tests.responders.chats import ALWAYS, chat_of
from tests.responders.server import completion

CUT_SILENCES = ["", "NO_REPLY", "NO_RE", "**no_", "HEARTBEAT", '{"action": "NO', "`", "<think>Should I"]
NO_ANSWERS = [
    (completion(None), "was empty"),
    (completion(" \n"), "was empty"),
    (completion("<think>NO_REPLY</think>"), "was empty"),
    (completion(None, reasoning_content="NO_REPLY"), "was empty"),
    (completion(None, "content_filter"), "content_filter"),
    *((completion(start, "length"), "Raise max_tokens") for start in CUT_SILENCES),
]


@pytest.mark.parametrize(
    ("response", "text"),
    [
        (completion("<think>Hm.\nNO_REPLY?</think>\nAt nine."), "At nine."),
        (completion("Is it for me?</think>NO_REPLY"), "NO_REPLY"),
        (completion("At nine. <thinking>Or was it"), "At nine."),
        (completion("At nine.", reasoning_content="Hm."), "At nine."),
        (completion([{"type": "thinking", "text": "Hm."}, {"type": "text", "text": "At nine."}]), "At nine."),
        (completion("Nine \ud83d"), "Nine ?"),
    ],
)
def test_the_output_is_the_text_without_reasoning(ask, server, response, text):
    server.script = [response]
    assert ask().turns.output.item() == text


def test_token_counts_are_the_servers(ask):
    assert ask().turns[["input_tokens", "output_tokens"]].to_numpy().tolist() == [[111, 7]]


@pytest.mark.parametrize("usage", [None, {"prompt_tokens": 0, "completion_tokens": None}])
def test_without_usage_tokens_are_estimated(ask, server, usage):
    server.script = [completion("At nine.", usage=usage)]
    estimated = harness.replay(chat_of("Ana: when?"), ALWAYS, responder=lambda turn: "At nine.")
    assert ask().turns.equals(estimated.turns)


@pytest.mark.parametrize("text", ["The train leaves at", "No, the", "👍"])
def test_a_cut_off_answer_with_real_text_is_a_reply(ask, server, text):
    server.script = [completion(text, "length")]
    run = ask()
    assert run.turns.reply.item() == text
    assert any("cut off" in warning for warning in run.warnings)


@pytest.mark.parametrize(("response", "problem"), NO_ANSWERS)
def test_an_empty_or_cut_off_answer_is_never_silence(ask, server, response, problem):
    server.script = [response]
    with pytest.raises(ResponderError, match=f"Message m0: .*{problem}.*keep_going"):
        ask()
    assert ask(keep_going=True).decisions.reason.item() == "no_answer"
    assert len(server.requests) == 1
