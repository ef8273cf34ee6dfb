"""Hugging Face's tokenizer.json."""

from array import array

from tokcert.formats.format import ADDED_TOKENS, ALIGNMENT, DECODING, Format, Options
from tokcert.formats.vocabulary import ById, Vocabulary, tokens_by_id, vocabulary_of
from tokcert.protocol.host import from_json


def _read_vocabulary(content: bytes, options: Options) -> Vocabulary:
    if _lists_its_entries(content):
        return _from_unigram_json(content)
    document = from_json(content)
    return vocabulary_of(
        tokens_by_id(document["model"]["vocab"]), document.get("added_tokens") or []
    )


def _lists_its_entries(content: bytes) -> bool:
    import ijson  # Most passing runs read no vocabulary.

    start: str = next(event for place, event, _ in ijson.parse(content) if place == "model.vocab")
    return start == "start_array"


def _from_unigram_json(content: bytes) -> Vocabulary:
    """Entry by entry: parsed whole, XLM-R's would set the peak of a run."""
    import ijson

    added = next(ijson.items(content, "added_tokens"), None) or []
    contents = {entry["id"]: entry["content"] for entry in added}
    unknown_id = next(ijson.items(content, "model.unk_id"), None)
    markers = {unknown_id, *contents}
    tokens, scores = [], array("d")
    for id, (token, score) in enumerate(ijson.items(content, "model.vocab.item")):
        tokens.append(contents.pop(id, token))
        scores.append(score)
    unscored = {id for id in markers if id is not None and id < len(scores)}
    return Vocabulary(ById(tokens, beyond=contents), ById(scores, unscored), added, unknown_id)


TOKENIZER_JSON = Format(
    name="tokenizer_json",
    file_names=("tokenizer.json",),
    features=frozenset(
        (
            *(*ADDED_TOKENS, *ALIGNMENT, *DECODING, "lone_surrogates"),
            *("special_tokens", "pairs", "type_ids", "attention_mask", "overflow"),
        )
    ),
    read_vocabulary=_read_vocabulary,
)
