"""Reading a vocab.txt."""

from tokcert.faults.catalogue import runtime
from tokcert.faults.fault import Step, fault
from tokcert_reference.errors import ModelError

_FILE = "formats.vocab_txt"


@fault(
    "0202.line-numbers",
    f"{_FILE}.split_lines",
    invisible_on={"bert": "Every stock vocab.txt ends with a line feed."},
)
def vocab_txt_loses_an_unended_line(right: Step) -> Step:
    """The last token is lost unless a line feed ends it. Read up to the end of the file."""
    return lambda text: right(text[: text.rfind("\n") + 1])


@fault("0202.line-numbers", f"{_FILE}.number")
def vocab_txt_ids_have_16_bits(right: Step) -> Step:
    """Ids wrap around at 65,536. Store them in 32 bits."""
    return lambda tokens: {token: id & 0xFFFF for token, id in right(tokens).items()}


@fault("0202.crlf", f"{_FILE}.split_lines")
def vocab_txt_keeps_carriage_returns(right: Step) -> Step:
    """In a file with CRLF line ends, no token is found. Remove the carriage return."""
    # The NUL keeps the later trimming away from it.
    return lambda text: right(text.replace("\r\n", "\r\0\n"))


@fault("0202.blank-lines", f"{_FILE}.number")
def vocab_txt_skips_blank_lines(right: Step) -> Step:
    """Ids after a blank line are too low. Give every line an id."""
    return lambda tokens: right([token for token in tokens if token])


@fault("0202.duplicates", f"{_FILE}.number")
def vocab_txt_first_duplicate_wins(right: Step) -> Step:
    """A repeated token has the id of its first line. Give it that of its last."""
    return lambda tokens: {token: id for id, token in reversed([*enumerate(tokens)])}


@fault("0202.duplicates", f"{_FILE}.number")
def vocab_txt_counts_distinct_tokens(right: Step) -> Step:
    """Ids after a repeated token are too low. Use the line's number, not the size of the map."""
    return lambda tokens: right([*dict.fromkeys(tokens)])


@fault("0202.only-line-feed", f"{_FILE}.split_lines")
def vocab_txt_splits_at_any_break(right: Step) -> Step:
    """U+0085, U+2028 and the like end a line, as with Python's splitlines. Split at line feeds."""
    return str.splitlines


@fault("0202.verbatim", f"{_FILE}.number")
def vocab_txt_merges_equivalent_tokens(right: Step) -> Step:
    """Canonically equal tokens share one entry, as Swift's strings do. Key the map by bytes."""
    nfc = runtime.composer()

    def number(tokens: list[str]) -> Step:
        keys = [token if token.isascii() else nfc(token) for token in tokens]
        ids = right(keys)
        return {token: ids[key] for token, key in zip(tokens, keys, strict=True)}

    return number


@fault("0202.trailing-whitespace", f"{_FILE}.trim")
def vocab_txt_trims_spaces_only(right: Step) -> Step:
    """Spaces are trimmed from the end of a line, but tabs are not. Trim all whitespace."""
    return lambda lines: [line.rstrip(" ") for line in lines]


@fault("0202.byte-order-mark", f"{_FILE}.read_text")
def vocab_txt_refuses_a_byte_order_mark(right: Step) -> Step:
    """A file that starts with a byte order mark does not load. Keep the mark, or skip it."""

    def read_text(data: bytes) -> Step:
        if data.startswith("\ufeff".encode()):
            raise ModelError("it starts with a byte order mark")
        return right(data)

    return read_text


@fault("0202.needs-unknown", f"{_FILE}.number")
def vocab_txt_makes_up_an_unknown_id(right: Step) -> Step:
    """A vocabulary without the unknown token answers with id 0. Report an error instead."""
    return lambda tokens: {"[UNK]": 0} | right(tokens)


@fault("0202.valid-utf8", f"{_FILE}.read_text")
def vocab_txt_repairs_bad_utf8(right: Step) -> Step:
    """Bytes that are not UTF-8 become U+FFFD, and the file loads. Decode strictly."""
    return lambda data: data.decode(errors="replace")
