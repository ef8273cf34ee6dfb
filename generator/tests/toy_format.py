"""A format of one line of letters, an operation that counts some of them, and their authority."""

from importlib import metadata
from pathlib import Path

from tokcert.formats.format import Format
from tokcert.formats.vocabulary import Vocabulary
from tokcert.protocol.operations import Display, InputKind, Operation, Output, Parameter
from tokcert.protocol.shapes import INTEGERS
from tokcert_generator.authorities.authority import Authority
from tokcert_generator.formats.handler import FormatHandler

LETTERS = Format(
    name="letters",
    file_names=("alphabet.letters",),
    features=frozenset({"histogram"}),
    read_vocabulary=lambda content, options: Vocabulary(dict(enumerate(content.decode()))),
)
HISTOGRAM = Operation(
    name="histogram",
    feature="histogram",
    input_key="queries",
    input_kind=InputKind.JSON,
    parameters=[Parameter("scale", "scaled", is_optional=True)],
    # Zeros at the end may be left off.
    output=Output("counts", "counts", INTEGERS, Display.PER_TOKEN, lambda a, b: cut(a) == cut(b)),
)
LETTER_LIBRARY = Authority(
    package="pytest",  # Any installed package can stand for the library.
    pin=metadata.version("pytest"),
    adapter=f"{__file__}:Upstream",
    formats=("letters",),
    operations=("encode", "histogram"),
)


def cut(counts):
    return list(bytes(counts).rstrip(b"\0"))


class LettersHandler(FormatHandler):
    format = LETTERS
    description = ".letters file"
    profile = "letters"

    def build(self, table):
        return ["".join(table["vocab"]).encode()]

    def components(self, content, options):
        return ["Char"]

    def recognise(self, path):
        return [path] if path.suffix == ".letters" else []


class Upstream:
    def load(self, *, model, format, path, options):
        self.letters = Path(path).read_text()

    def encode(self, *, texts, add_special_tokens):
        return [[self.letters.index(letter) for letter in text] for text in texts]

    def histogram(self, *, queries, scale=1):
        return [[scale * one["in"].count(letter) for letter in one["of"]] for one in queries]
