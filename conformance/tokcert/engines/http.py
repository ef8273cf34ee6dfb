"""Posting JSON to one address, over a connection that is kept. No proxy or redirect is followed."""

import http.client
import json
import os
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from tokcert.console.errors import InputError
from tokcert.protocol.session import RunStopped

KEY_VARIABLE = "TOKCERT_API_KEY"
MAX_REPLY_BYTES = 256 * 2**20

_LONGEST_EXCERPT = 200
_NOT_SERVING = {
    401: f"wants a key, or another one. Set {KEY_VARIABLE}",
    403: f"refuses this key, or wants one. Set {KEY_VARIABLE}",
    407: "wants a proxy's key",
    408: "is too slow",
    429: "refuses so many requests. Lift its limit, or use fewer --jobs",
    502: "is down behind its gateway",
    503: "is not ready. Wait until it has loaded its model",
    504: "is too slow for its gateway",
}


class ServerUnavailable(RunStopped):
    """Down, slow or refusing. That says nothing about its tokenizer."""


@dataclass(frozen=True)
class Address:
    is_secure: bool
    host: str
    port: int | None
    path: str
    key: str = field(repr=False)

    @classmethod
    def parse(cls, url: str) -> "Address":
        """No message repeats `url`, which may hold a key."""
        try:
            parts = urlsplit(url.strip() if "://" in url else f"http://{url.strip()}")
            host, port = parts.hostname, parts.port
        except ValueError:
            raise InputError("--url is not an address. Give one like http://HOST:8080.") from None
        if parts.username is not None or parts.query:
            raise InputError(
                f"--url takes no user, password or query. Put a key in {KEY_VARIABLE}."
            )
        is_plain = all("!" <= character <= "~" for character in parts.netloc + parts.path)
        if parts.scheme not in ("http", "https") or not host or not is_plain:
            raise InputError("--url is not an HTTP address. Give one like http://HOST:8080.")
        key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"{KEY_VARIABLE} holds a character that no key has. Set it again.")
        base = parts.path.rstrip("/")
        path = base if base.endswith("/tokenize") else f"{base.removesuffix('/v1')}/tokenize"
        return cls(parts.scheme == "https", host, port, path, key)


class Client:
    def __init__(self, address: Address, timeout: float) -> None:
        kind = http.client.HTTPSConnection if address.is_secure else http.client.HTTPConnection
        self._address, self._timeout = address, timeout
        port = address.port or kind.default_port
        self._connection = kind(address.host, port, timeout=timeout)
        self._headers = {"Content-Type": "application/json"}
        if address.key:
            self._headers["Authorization"] = f"Bearer {address.key}"

    def post(self, body: object) -> tuple[int, bytes]:
        """The status and the content, unless the server is not serving."""
        try:
            status, content = self._post_once_or_twice(json.dumps(body).encode())
        except TimeoutError:
            slow = f"is slow: no reply within {self._timeout:g} s. Raise --timeout"
            raise self._unavailable(slow) from None
        except (OSError, UnicodeError, http.client.HTTPException) as error:
            why = getattr(error, "strerror", None) or type(error).__name__
            raise self._unavailable(f"is down, or cannot be reached ({why})") from None
        if 300 <= status < 400:
            raise self._unavailable("redirects, which is not followed. Give the final address")
        if status in _NOT_SERVING:
            raise self._unavailable(f"{_NOT_SERVING[status]} (HTTP {status})")
        return status, content

    def excerpt(self, status: int, content: bytes) -> str:
        """A server may repeat the request's headers."""
        text = content.decode(errors="replace")
        if key := self._address.key:
            for spelling in (key, json.dumps(key)[1:-1]):
                text = text.replace(spelling, f"${KEY_VARIABLE}")
        return f"HTTP {status}: {' '.join(text.split())[:_LONGEST_EXCERPT]}"

    def close(self) -> None:
        self._connection.close()

    def _post_once_or_twice(self, body: bytes) -> tuple[int, bytes]:
        """A server may close an idle connection without saying so."""
        was_open = self._connection.sock is not None
        try:
            return self._post(body)
        except ConnectionError:
            if not was_open:
                raise
            self.close()
            return self._post(body)

    def _post(self, body: bytes) -> tuple[int, bytes]:
        try:
            self._connection.request("POST", self._address.path, body, self._headers)
        except ConnectionError:
            # It may have refused a long text before reading it all, and said so.
            if self._connection.sock is None:
                raise
        response = self._connection.getresponse()
        content = response.read(MAX_REPLY_BYTES)
        if not response.isclosed():
            self.close()
        return response.status, content

    def _unavailable(self, what: str) -> ServerUnavailable:
        self.close()
        return ServerUnavailable(f"The server {what}. That is no verdict on its tokenizer.")
