"""A running server, standing in for an adapter."""

import json
import re
from collections import deque
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from tokcert.adapter import PROTOCOL
from tokcert.console.errors import AdapterDidNotStart
from tokcert.engines.address import Address
from tokcert.engines.http import Client, Reply, ServerUnavailable
from tokcert.engines.routes import ROUTES, Route
from tokcert.protocol.operations import Message
from tokcert.protocol.replies import NotServed, sizes_in
from tokcert.protocol.shapes import all_lists_of

_TOO_LARGE, _INTERNAL_ERROR = 413, 500
_REFUSALS = (400, _TOO_LARGE, 422)
_BUSY = (408, 429)
_PASSING = (*_BUSY, 502, 503, 504)
_NOT_FOUND = 404
_ABOUT_THE_MODEL = re.compile(rb"(?i)\bmodel\b")
_PLAIN_TEXT = "a"


@dataclass
class Server:
    address: Address
    route: Route
    served_model: str | None
    fails_on_some_texts: bool = False
    """It kept failing on one text while it served others, so that is no passing trouble."""

    @classmethod
    def find(cls, url: str, served_model: str | None, timeout: float) -> "Server":
        """Which kind it is shows in which request it gives ids for."""
        address, replies = Address.parse(url), []
        with closing(Client(address)) as client:
            for server in (cls(address, route, served_model) for route in ROUTES):
                try:
                    reply = client.post(server.body(_PLAIN_TEXT), timeout, _is_busy, is_up=False)
                    if reply.status not in (200, _NOT_FOUND, 405, *_REFUSALS):
                        raise reply.as_unavailable()
                except ServerUnavailable as error:
                    raise AdapterDidNotStart(str(error)) from None
                if server.ids_in(reply):
                    return server
                replies.append(reply)
        for reply in replies:
            if reply.status != 200 and _ABOUT_THE_MODEL.search(reply.content):
                cause = "has no model of that name" if served_model else "wants a model's name"
                raise AdapterDidNotStart(
                    f"The server {cause} ({reply}). Give one that it lists at /v1/models as "
                    "--served-model."
                )
        *names, last = (route.name for route in ROUTES)
        raise AdapterDidNotStart(
            f"{address.shown}/tokenize does not answer as {', '.join(names)} or {last} does "
            f"({replies[-1]}). Check --url."
        )

    def connect(self) -> "ServerConnection":
        return ServerConnection(self)

    def settings(self, timeout: float) -> dict[str, str]:
        """What it says of its model. Empty if it does not."""
        if self.route.settings is None:
            return {}
        query = f"?{urlencode({'model': self.served_model})}" if self.served_model else ""
        with (
            closing(Client(self.address, self.route.settings + query)) as client,
            suppress(ServerUnavailable, ValueError, AttributeError, RecursionError),
        ):
            reply = client.post(None, timeout, lambda reply: reply.status in _PASSING, is_up=True)
            said = json.loads(reply.content) if reply.status == 200 else {}
            return {key: value for key, value in said.items() if isinstance(value, str)}
        return {}

    def body(self, text: str, add_special: bool = False, literal: bool = False) -> dict[str, Any]:
        model = {"model": self.served_model} if self.served_model else {}
        return self.route.body(text, add_special, literal) | model

    def ids_in(self, reply: Reply) -> list[int] | None:
        try:
            ids: list[int] = self.route.ids(json.loads(reply.content))
        except (ValueError, LookupError, TypeError, RecursionError):
            return None
        return ids if reply.status == 200 and all_lists_of(int, [ids]) else None


class ServerConnection:
    takes_batches = False

    def __init__(self, server: Server) -> None:
        self._server, self._client = server, Client(server.address)
        self._request: Message = {}
        self.log: deque[str] = deque()

    def send(self, request: Message, timeout: float) -> None:
        self._request = request

    def receive(self, timeout: float) -> Message:
        """The server holds its model already, so `load` has nothing to do."""
        route, request = self._server.route, self._request
        if request["op"] == "hello":
            offered = {"formats": [route.format], "features": list(route.features)}
            return {"protocol": PROTOCOL, "name": route.name, "version": "by --url", **offered}
        if request["op"] == "load":
            return {}
        flags = request["add_special_tokens"], request.get("literal_special_tokens", False)
        bodies = (self._server.body(text, *flags) for text in request["texts"])
        return {"ids": [self._encode(body, timeout) for body in bodies]}

    def close(self, *, politely: bool = False) -> None:
        self._client.close()

    def _encode(self, body: dict[str, Any], timeout: float) -> list[int]:
        server = self._server

        def is_trouble(reply: Reply) -> bool:
            if self._is_error(reply):
                return not server.fails_on_some_texts
            # A gateway says that while the server behind it restarts.
            return _is_busy(reply) or reply.status == _NOT_FOUND

        reply = self._client.post(body, timeout, is_trouble, is_up=True)
        if (ids := server.ids_in(reply)) is not None:
            return ids
        if reply.status in _REFUSALS:
            words = reply.content.decode(errors="replace")
            sizes = sizes_in(f"too large {words}" if reply.status == _TOO_LARGE else words)
            sizes = sizes and [size for size in sizes if str(size) not in server.address.key]
            raise NotServed("refused", str(reply), sizes)
        if self._is_error(reply):
            probe = self._client.post(server.body(_PLAIN_TEXT), timeout, _is_busy, is_up=True)
            if server.ids_in(probe):
                server.fails_on_some_texts = True
                raise NotServed("server_error", f"{reply}, with no ids")
        raise reply.as_unavailable()

    def _is_error(self, reply: Reply) -> bool:
        if reply.status == 200:
            return self._server.ids_in(reply) is None
        return reply.status == _INTERNAL_ERROR


def _is_busy(reply: Reply) -> bool:
    return reply.status in _BUSY or reply.status >= _INTERNAL_ERROR
