"""Requests to an OpenAI-compatible server. Importing this loads the SDK, which is slow."""

import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import openai

from harness.errors import ResponderError
from harness.responders.address import KEY_VARIABLE, Address
from harness.responders.completion import SENT_BY_TOOL, Completion
from harness.responders.failures import NoAnswerError, refusal, status_within, wrong_address
from harness.responders.request import MESSAGE_TOOL, TOOL_NAME, Request

# OpenAI's reasoning models refuse the old name, and some other servers silently ignore the new one.
_OLD_LIMIT, _NEW_LIMIT = "max_tokens", "max_completion_tokens"
_CONNECT_SECONDS = 5
_NEVER_CONNECTED = ("ConnectError", "ConnectTimeout")  # by name, as SDK releases differ in HTTP library


class Client:
    def __init__(
        self, address: Address, *, timeout: float, max_retries: int, before_request: Callable[[], None]
    ) -> None:
        """`before_request` runs before each HTTP request, retries too, and stops it by raising."""
        if not (address.key.isascii() and address.key.isprintable()):
            raise ResponderError(f"the key in {KEY_VARIABLE} holds characters that no key has. Set it again.")
        self._address = address
        self._timeout = timeout
        self._limit_name = _NEW_LIMIT if address.host == "api.openai.com" else _OLD_LIMIT
        self._has_responded = False
        self._completions = openai.OpenAI(
            base_url=address.url,
            api_key=address.key or "none",  # the SDK insists on one
            default_query=address.query,
            timeout=openai.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS)),
            max_retries=max_retries,
            # A chat goes only where the user sent it: not after a redirect, nor to a proxy on its way home.
            http_client=openai.DefaultHttpxClient(
                follow_redirects=False,
                trust_env=not address.is_loopback,
                event_hooks={"request": [lambda _: before_request()], "response": [_give_true_status]},
            ),
        ).chat.completions.with_raw_response

    def complete(self, request: Request) -> Completion:
        limit_name = self._limit_name
        status, body = self._post(request, limit_name)
        if status == 400 and limit_name == _OLD_LIMIT and _asks_for_new_limit(body):
            self._limit_name = _NEW_LIMIT
            status, body = self._post(request, _NEW_LIMIT)
        if status == 200 and (completion := _completion_in(body)):
            return completion._replace(content=self._address.answer_without_secrets(completion.content))
        if status == 200 and '"error"' not in body and '"choices"' not in body:
            raise wrong_address(self._address, "answered with something other than a chat completion")
        raise refusal(self._address, request.model, status, body)

    def _post(self, request: Request, limit_name: str) -> tuple[int, str]:
        """The status and body of the last response, once the SDK has done its retries."""
        messages: Any = [message._asdict() for message in request.messages]
        tools = [MESSAGE_TOOL] if request.offers_tool else None
        settings = {limit_name: request.max_tokens, "temperature": request.temperature, "tools": tools}
        given = {name: value for name, value in settings.items() if value is not None}
        try:
            raw = self._completions.create(model=request.model, messages=messages, extra_body=given)
            response = raw.http_response
        except openai.APIStatusError as error:
            response = error.response
        except openai.APIConnectionError as error:
            raise self._why_unanswered(error) from None
        self._has_responded = True
        return response.status_code, response.text

    def _why_unanswered(self, error: openai.APIConnectionError) -> ResponderError:
        cause = error.__cause__
        if isinstance(cause, ResponderError):  # from `before_request`; some SDK releases wrap it
            return cause
        has_connected = type(cause).__name__ not in _NEVER_CONNECTED
        if has_connected and isinstance(error, openai.APITimeoutError):
            return NoAnswerError(f"no answer came within {self._timeout:g} seconds. Raise timeout.")
        why = self._address.error_without_secrets(str(cause or error))
        if has_connected and self._has_responded:
            return NoAnswerError(f"the connection broke ({why}). Run again to ask again.")
        return wrong_address(self._address, f"can't be reached ({why})")


def _give_true_status(response: Any) -> None:
    """Before the SDK sees the response, so that it retries such an error like any other."""
    if response.status_code == 200 and b'"error"' in response.read():
        response.status_code = status_within(response.text) or 200


def _asks_for_new_limit(body: str) -> bool:
    return _NEW_LIMIT in body and "supported" in body


def _completion_in(body: str) -> Completion | None:
    """Read loosely, as compatible servers leave out much of what OpenAI's sends."""
    try:
        reply = json.loads(body)
    except ValueError:
        return None
    match reply:
        case {"choices": [{"message": dict(message)} as choice, *_]}:
            reason, usage = choice.get("finish_reason"), reply.get("usage")
            # The gateway posts a model's refusal like any other answer.
            text = _text_of(message.get("content")) or _text_of(message.get("refusal"))
            if sent := _sent_by_tool(message.get("tool_calls")):
                text, reason = sent, SENT_BY_TOOL  # which not every server says
            elif reason == SENT_BY_TOOL or not isinstance(reason, str):
                reason = None
            return Completion(text, reason, _count(usage, "prompt_tokens"), _output_tokens(usage))
    return None


def _sent_by_tool(calls: object) -> str:
    """A call that the gateway would refuse, such as one with broken arguments, sends nothing."""
    texts = []
    for call in calls if isinstance(calls, list) else ():
        with suppress(KeyError, TypeError, ValueError):
            arguments = json.loads(call["function"]["arguments"])
            if call["function"]["name"] == TOOL_NAME and arguments["action"] == "send":
                texts.append(_text_of(arguments["message"]))
    return "\n\n".join(filter(None, texts))


def _text_of(content: object) -> str:
    match content:
        case str(text) | {"type": "text", "text": str(text)} | {"type": "refusal", "refusal": str(text)}:
            return text.encode(errors="replace").decode()  # a cut can split a surrogate pair
        case list(parts):
            return "".join(map(_text_of, parts))
    return ""


def _output_tokens(usage: object) -> int | None:
    """Thinking is paid for as output, but some servers count it only in the total."""
    asked, answered, total = (_count(usage, f"{part}_tokens") for part in ("prompt", "completion", "total"))
    return max(answered or 0, total - asked if total and asked else 0) or None


def _count(usage: object, name: str) -> int | None:
    """Some servers send 0 where they don't count."""
    count = usage.get(name) if isinstance(usage, dict) else None
    return count if isinstance(count, int) and count > 0 else None
