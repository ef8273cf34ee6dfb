"""The rule that makes text from vocabulary entries, so that an oracle need not hold that text."""

from collections.abc import Iterable
from dataclasses import dataclass

from tokcert.formats.byte_level import bytes_of


@dataclass(frozen=True)
class Spelling:
    byte_level: bool = False
    space: str = ""
    """What stands for a space, such as U+2581."""
    prefix: str = ""
    """What marks an entry that continues a word."""
    suffix: str = ""
    """What marks an entry that ends a word."""

    def data(self, entry: str) -> bytes:
        """Without its marks. It may hold part of a character."""
        bare = entry.removeprefix(self.prefix).removesuffix(self.suffix)
        if self.byte_level:
            return bytes_of(bare)
        return (bare.replace(self.space, " ") if self.space else bare).encode(errors="replace")

    def text(self, entry: str) -> str:
        return self.data(entry).decode(errors="replace")

    def joined(self, entries: Iterable[str]) -> str:
        """With a space where the marks say that a word starts or ends, but none at either end."""
        parts = []
        for entry in entries:
            if self.prefix and not entry.startswith(self.prefix):
                parts.append(b" ")
            parts.append(self.data(entry))
            if self.suffix and entry.endswith(self.suffix):
                parts.append(b" ")
        return b"".join(parts).decode(errors="replace").strip(" ")
