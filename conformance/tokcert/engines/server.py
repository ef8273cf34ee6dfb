"""A running server, standing in for an adapter."""

import json
from collections import deque
from dataclasses import dataclass, field

from tokcert.adapter import PROTOCOL
from tokcert.console.errors import AdapterDidNotStart
from tokcert.engines.http import Address, Client, ServerUnavailable
from tokcert.engines.routes import ROUTES, Route
from tokcert.protocol.operations import Message
from tokcert.protocol.shapes import all_lists_of
from tokcert.reports.wording import counted, quoted

_REFUSALS = (400, 413, 422)


@dataclass
class Server:
    address: Address
    route: Route
    timeout: float
    refused: dict[str, str] = field(default_factory=dict)
    """By each text that it would not take, what it said."""
    was_unavailable: bool = False

    @classmethod
    def find(cls, url: str, timeout: float) -> "Server":
        """Which kind it is shows in which request it gives ids for."""
        address = Address.parse(url)
        client = Client(address, timeout)
        try:
            for route in ROUTES:
                status, content = client.post(route.body("a", False, False))
                if status == 200 and _ids_in(content, route):
                    return cls(address, route, timeout)
        except ServerUnavailable as error:
            raise AdapterDidNotStart(str(error)) from None
        finally:
            client.close()
        *names, last = (route.name for route in ROUTES)
        raise AdapterDidNotStart(
            f"{address.path} does not answer as {', '.join(names)} or {last} does "
            f"({client.excerpt(status, content)}). Check --url."
        )

    def connect(self) -> "ServerConnection":
        return ServerConnection(self)

    @property
    def notes(self) -> list[str]:
        return [
            f"The server refused {counted(len(self.refused), 'text')}, such as {quoted(text)} "
            f"({why}). Those are neither passed nor failed."
            for text, why in list(self.refused.items())[:1]
        ]


class ServerConnection:
    def __init__(self, server: Server) -> None:
        self._server, self._client = server, Client(server.address, server.timeout)
        self._request: Message = {}
        self.log: deque[str] = deque()

    def send(self, request: Message, timeout: float) -> None:
        self._request = request

    def receive(self, timeout: float) -> Message:
        """The server holds its model already, so `load` has nothing to do."""
        route = self._server.route
        if self._request["op"] == "hello":
            offered = {"formats": [route.format], "features": list(route.features)}
            return {"protocol": PROTOCOL, "name": route.name, "version": "by --url", **offered}
        return self._encode(self._request) if self._request["op"] == "encode" else {}

    def close(self, *, politely: bool = False) -> None:
        self._client.close()

    def _encode(self, request: Message) -> Message:
        server, answers = self._server, []
        flags = request["add_special_tokens"], request.get("literal_special_tokens", False)
        for text in request["texts"]:
            try:
                status, content = self._client.post(server.route.body(text, *flags))
            except ServerUnavailable as error:
                server.was_unavailable = True
                raise ServerUnavailable(f"{error} The last text sent: {quoted(text)}") from None
            if status in _REFUSALS:
                server.refused[text] = self._client.excerpt(status, content)
                return {"unsupported": server.refused[text]}
            ids = _ids_in(content, server.route) if status == 200 else None
            if ids is None:
                return {"error": self._client.excerpt(status, content)}
            answers.append(ids)
        return {"ids": answers}


def _ids_in(content: bytes, route: Route) -> list[int] | None:
    try:
        ids: list[int] = route.ids(json.loads(content))
    except (ValueError, LookupError, TypeError, RecursionError):
        return None
    return ids if all_lists_of(int, [ids]) else None
