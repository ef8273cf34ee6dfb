"""GPT-2's way to spell bytes as printable characters, and its split into words."""

from tokcert_reference.regex import oniguruma, patterns
from tokcert_reference.rules import implements
from tokcert_reference.steps.decoders import Decoder
from tokcert_reference.steps.normalizers import Normalizer
from tokcert_reference.steps.pre_tokenizers import PreTokenizer
from tokcert_reference.text import alignment

WORD_PATTERN = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"
PRINTABLE_BYTES = (*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100))
FIRST_STAND_IN = 0x100


@implements("0212.stand-ins")
def stand_ins() -> str:
    """The character for each byte: itself if printable, or else the next from U+0100 on."""
    spare = iter(range(FIRST_STAND_IN, FIRST_STAND_IN + 256))
    return "".join(chr(byte if byte in PRINTABLE_BYTES else next(spare)) for byte in range(256))


class ByteLevelNormalizer(Normalizer):
    def __init__(self) -> None:
        self.stand_ins = stand_ins()

    @implements("0222.byte-level")
    def normalize(self, text: str) -> str:
        return alignment.spell_bytes(text, self.stand_ins)


class ByteLevelPreTokenizer(PreTokenizer):
    rewrites_every_character = True

    def __init__(self, *, add_prefix_space: bool, use_regex: bool = True) -> None:
        self.add_prefix_space = add_prefix_space
        self.pattern = oniguruma.translate(WORD_PATTERN) if use_regex else None
        self.stand_ins = stand_ins()

    @implements("0211.prefix-space", "0212.no-normalization", "0223.byte-level-prefix")
    def split(self, text: str) -> list[str]:
        if self.add_prefix_space and self.lacks_prefix_space(text):
            text = alignment.prepend(text, " ")
        return [alignment.spell_bytes(word, self.stand_ins) for word in self.words(text)]

    @implements("0211.prefix-space")
    def lacks_prefix_space(self, text: str) -> bool:
        return not text.startswith(" ")

    @implements(
        "0211.contractions",
        "0211.contractions-lowercase",
        "0211.contractions-at-piece-start",
        "0211.letters",
        "0211.marks-are-not-letters",
        "0211.numbers",
        "0211.others",
        "0211.leading-space",
        "0211.whitespace-runs",
        "0211.trailing-whitespace",
        "0211.whitespace-class",
        "0211.character-classes",
        "0223.byte-level-regex",
    )
    def words(self, text: str) -> list[str]:
        return patterns.split(text, self.pattern, "Isolated") if self.pattern else [text]


class ByteLevelDecoder(Decoder):
    def __init__(self) -> None:
        self.bytes = {character: byte for byte, character in enumerate(stand_ins())}

    @implements("0214.bytes-together")
    def decode(self, tokens: list[str]) -> list[str]:
        return [self.text(b"".join(map(self.token_bytes, tokens)))]

    def token_bytes(self, token: str) -> bytes:
        """A token with any character that stands for no byte is taken as it is."""
        if all(character in self.bytes for character in token):
            return bytes(self.bytes[character] for character in token)
        return token.encode()

    @implements("0214.verbatim", "0214.invalid-bytes")
    def text(self, data: bytes) -> str:
        """One U+FFFD for each broken sequence, however long."""
        return data.decode(errors="replace")
