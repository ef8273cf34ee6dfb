"""Mistakes with tekken.json."""

from tokcert.faults.fault import Step, fault
from tokcert_reference.formats.tekken import UNLISTED_SPECIAL_TOKENS
from tokcert_reference.regex import patterns

_TOKENIZER = "formats.tekken.TekkenTokenizer"


@fault("0257.special-ids-first", f"{_TOKENIZER}.encode_to_ids")
def tekken_ranks_as_ids(right: Step) -> Step:
    """A token's rank is given as its id. Add default_num_special_tokens."""
    return lambda self, text: self.ranks.encode_to_ids(text)


@fault("0257.cut-to-size", "formats.tekken.entries_in_use")
def tekken_uses_every_entry(right: Step) -> Step:
    """Tokens past default_vocab_size are used, though the model has no embedding for them."""
    return lambda root, special_count: list(root["vocab"].items())


@fault("0257.special-tokens-are-text", f"{_TOKENIZER}.encode_to_ids")
def tekken_matches_special_tokens(right: Step) -> Step:
    """A special token that a text spells gets its special id. Encode it as ordinary text."""

    def encode_to_ids(self: Step, text: str) -> list[int]:
        ids, done = [], 0
        for match in patterns.longest_of(self.special_tokens).finditer(text):
            ids += [*right(self, text[done : match.start()]), self.special_tokens.index(match[0])]
            done = match.end()
        return [*ids, *right(self, text[done:])]

    return encode_to_ids


@fault(
    "0257.special-names",
    "formats.tekken.special_tokens",
    invisible_on={"tekken": "Its model lists none."},
)
def tekken_ignores_listed_special_tokens(right: Step) -> Step:
    """The first files' special tokens are assumed. Read special_tokens, where there is one."""
    return lambda root: [*UNLISTED_SPECIAL_TOKENS, *right(root)[len(UNLISTED_SPECIAL_TOKENS) :]]


@fault("0257.bos", f"{_TOKENIZER}.with_ends")
def tekken_adds_no_bos(right: Step) -> Step:
    """No BOS is added when special tokens are asked for."""
    return lambda self, ids: ids
