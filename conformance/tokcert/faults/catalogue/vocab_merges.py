"""Reading vocab.json and merges.txt."""

from tokcert.faults.fault import Step, fault
from tokcert.swapping.steps import swapped
from tokcert_reference.formats import vocab_merges
from tokcert_reference.models.bpe import Bpe

_FILE = "formats.vocab_merges"
_LINES = f"{_FILE}.split_lines"


@fault("0212.every-merge", _LINES)
def merges_txt_has_comments(right: Step) -> Step:
    """Merges that start with # are skipped as comments. Skip the #version line alone."""
    return lambda text: [line for line in right(text) if not line.startswith("#")]


@fault("0212.every-merge", _LINES)
def merges_txt_loses_its_last_line(right: Step) -> Step:
    """The last merge is lost, as when [1:-1] is copied from GPT-2's loader. Read every line."""
    return lambda text: right(text)[:-1]


@fault("0213.ids-as-written", f"{_FILE}.read_vocab")
def vocab_json_ids_are_positions(right: Step) -> Step:
    """A token's id is its place in vocab.json. Use the value that the file gives it."""
    return lambda node: {token: id for id, token in enumerate(right(node))}


@fault("0213.any-json", f"{_FILE}.read_vocab")
def vocab_json_keeps_escapes(right: Step) -> Step:
    """Tokens with a quote or a backslash are not found. Read vocab.json with a JSON parser."""
    escapes = str.maketrans({'"': '\\"', "\\": "\\\\"})
    return lambda node: {token.translate(escapes): id for token, id in right(node).items()}


@fault("0213.header", _LINES)
def merges_txt_always_has_a_header(right: Step) -> Step:
    """The first line is skipped unread. Skip it only if it starts with #version."""
    return lambda text: right(text)[1:]


@fault("0213.line-ends", _LINES)
def merges_txt_keeps_carriage_returns(right: Step) -> Step:
    """With CRLF line ends, no merge is found in the vocabulary. Remove the carriage return."""
    return lambda text: text.removesuffix("\n").split("\n")


@fault("0213.repeated-merge", _LINES)
def merges_txt_first_repeat_wins(right: Step) -> Step:
    """A merge that is listed twice has the rank of its first line. Give it that of its last."""
    return lambda text: [*dict.fromkeys(right(text))]


@fault("0213.malformed", _LINES)
def merges_txt_skips_bad_lines(right: Step) -> Step:
    """A line that is not two tokens is passed over. Refuse the file."""
    return lambda text: [
        line for line in right(text) if line.count(" ") == 1 or vocab_merges.is_header(line)
    ]


@fault("0213.merges-in-vocabulary", f"{_FILE}.load_vocab_merges")
def merges_txt_skips_unknown_tokens(right: Step) -> Step:
    """A merge whose tokens vocab.json lacks is passed over. Refuse the pair of files."""
    rank = Bpe.rank_merges

    def rank_known(self: Bpe, merges: list[tuple[str, str]]) -> Step:
        return rank(self, [pair for pair in merges if {*pair, "".join(pair)} <= self.vocab.keys()])

    def load(*sources: Step, **options: Step) -> Step:
        with swapped({"models.bpe.Bpe.rank_merges": rank_known}):
            return right(*sources, **options)

    return load
