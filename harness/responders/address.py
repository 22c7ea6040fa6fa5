"""Where a model server is, and the secrets that open it."""

import os
import re
from base64 import b64encode
from urllib.parse import parse_qsl, unquote, urlsplit

from harness.errors import ResponderError

KEY_VARIABLE = "OPENAI_API_KEY"
URL_VARIABLE = "OPENAI_BASE_URL"
HOW_TO_NAME = f"Give base_url=, --base-url or {URL_VARIABLE}, such as http://localhost:11434/v1 for Ollama."

_SHORTEST_REAL_SECRET = 8  # a shorter key is a placeholder such as "none", which is also just a word
_HIDDEN = "[hidden]"


class Address:
    """As text, it is the URL without credentials or query."""

    def __init__(self, url: str) -> None:
        try:
            parts = urlsplit(url.strip())
            is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_valid = False
        if not is_valid or not url.strip().isprintable():
            # It isn't quoted, as there is no telling which part of it is a password.
            raise ResponderError(f"The server's address is not an http:// or https:// URL. {HOW_TO_NAME}")
        self.host = parts.hostname
        self.url = parts._replace(query="", fragment="").geturl()
        self.query = dict(parse_qsl(parts.query))
        self.key = os.environ.get(KEY_VARIABLE, "").strip()
        self._shown = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}"
        self.identity = f"{self._shown}?{parts.query}"  # a new key or password keeps the cache

        user, password = unquote(parts.username or ""), unquote(parts.password or "")
        basic_auth = b64encode(f"{user}:{password}".encode()).decode() if user or password else ""
        secrets = {self.key, password or user, parts.password or "", basic_auth, *self.query.values()}
        self._secrets = sorted(filter(None, secrets), key=len, reverse=True)

    @property
    def is_loopback(self) -> bool:
        return self.host in ("localhost", "127.0.0.1", "::1")

    def answer_without_secrets(self, text: str) -> str:
        for secret in self._secrets:
            if len(secret) >= _SHORTEST_REAL_SECRET:
                text = text.replace(secret, _HIDDEN)
        return text

    def error_without_secrets(self, text: str) -> str:
        """Short secrets go too, where they stand as a word."""
        text = self.answer_without_secrets(text)
        for secret in self._secrets:
            text = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", _HIDDEN, text)
        return text

    def __str__(self) -> str:
        return self._shown
