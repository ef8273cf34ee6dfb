"""Where `--url` leads. Any part of it but the host may be a secret, so no message repeats it."""

import os
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from tokcert.console.errors import InputError

KEY_VARIABLE = "TOKCERT_API_KEY"


@dataclass(frozen=True)
class Address:
    origin: str
    prefix: str = field(repr=False)
    """The path that comes before the server's own routes."""
    key: str = field(repr=False)

    @property
    def shown(self) -> str:
        return f"{self.origin}/PATH" if self.prefix else self.origin

    @classmethod
    def parse(cls, url: str) -> "Address":
        try:
            parts = urlsplit(url.strip() if "://" in url else f"http://{url.strip()}")
            host, _ = parts.hostname, parts.port
        except ValueError:
            raise InputError("--url is not an address. Give one like http://HOST:8080.") from None
        if parts.username is not None or parts.query or parts.fragment:
            raise InputError(
                f"--url takes no user, password, query or fragment. Put a key in {KEY_VARIABLE}."
            )
        is_plain = all("!" <= character <= "~" for character in parts.netloc + parts.path)
        if parts.scheme not in ("http", "https") or not host or not is_plain:
            raise InputError("--url is not an HTTP address. Give one like http://HOST:8080.")
        key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"{KEY_VARIABLE} holds a character that no key has. Set it again.")
        base = parts.path.rstrip("/")
        prefix = base.removesuffix("/tokenize" if base.endswith("/tokenize") else "/v1")
        return cls(f"{parts.scheme}://{parts.netloc}", prefix, key)
