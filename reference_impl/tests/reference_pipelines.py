"""Seeded random tokenizer.json files, which between them use every component."""

import base64
from functools import cache

from reference_samples import MODELS, small_text

from tokcert_reference import load_sentencepiece
from tokcert_reference.regex import patterns
from tokcert_reference.steps import byte_level

PATTERNS = [" ", "a", "ab", ".", "▁"], [r"\s+", "[ab]", r"\p{L}+", " {2,}", r"\d|c$", r"(?i:a)b?"]
EMPTY_PATTERNS = ["a*", r"\b", "(?=b)"]


def flag(rng):
    return rng.random() < 0.5


def flags(rng, *names):
    return {name: flag(rng) for name in names}


def pattern(rng, extra=()):
    if flag(rng):
        return {"String": rng.choice(PATTERNS[0])}
    return {"Regex": rng.choice([*PATTERNS[1], *extra])}


def one_of(rng, kinds, sequence_key, again):
    if rng.random() < 0.3:
        return {"type": "Sequence", sequence_key: [again(rng) for _ in range(rng.randint(0, 3))]}
    kind = rng.choice(list(kinds))
    return {"type": kind, **kinds[kind]}


@cache
def stock_character_map():
    blob = load_sentencepiece(MODELS / "t5-small" / "spiece.model").normalizer.character_map
    return base64.b64encode(blob).decode()


def normalizer(rng):
    plain = ["NFC", "NFD", "NFKC", "NFKD", "Lowercase", "Nmt", "StripAccents", "ByteLevel"]
    kinds = {name: {} for name in plain} | {
        "BertNormalizer": flags(rng, "clean_text", "handle_chinese_chars", "lowercase")
        | {"strip_accents": rng.choice([None, True, False])},
        "Strip": flags(rng, "strip_left", "strip_right"),
        "Prepend": {"prepend": rng.choice(["▁", "▁", "ab", ""])},
        "Replace": {
            "pattern": pattern(rng, EMPTY_PATTERNS),
            "content": rng.choice(["", "▁", "b\\1"]),
        },
        "Precompiled": {"precompiled_charsmap": stock_character_map()},
    }
    return one_of(rng, kinds, "normalizers", normalizer)


def byte_level_options(rng):
    return flags(rng, "add_prefix_space", "trim_offsets", "use_regex")


def metaspace_options(rng):
    scheme = rng.choice(["always", "first", "never"])
    return {"replacement": rng.choice("▁▁a "), "prepend_scheme": scheme, "split": flag(rng)}


def pre_tokenizer(rng):
    plain = ["BertPreTokenizer", "Whitespace", "WhitespaceSplit", "UnicodeScripts"]
    behavior = {"behavior": rng.choice(patterns.BEHAVIORS)}
    kinds = {name: {} for name in plain} | {
        "ByteLevel": byte_level_options(rng),
        "CharDelimiterSplit": {"delimiter": rng.choice("a .")},
        "Digits": flags(rng, "individual_digits"),
        "FixedLength": {"length": rng.randint(1, 4)},
        "Metaspace": metaspace_options(rng),
        "Punctuation": behavior,
        "Split": {"pattern": pattern(rng, EMPTY_PATTERNS), "invert": flag(rng), **behavior},
    }
    return one_of(rng, kinds, "pretokenizers", pre_tokenizer)


def decoder(rng):
    kinds = {
        "BPEDecoder": {"suffix": rng.choice(["</w>", "b"])},
        "ByteFallback": {},
        "ByteLevel": byte_level_options(rng),
        "CTC": {"pad_token": "c", "word_delimiter_token": "b", "cleanup": flag(rng)},
        "Fuse": {},
        "Metaspace": metaspace_options(rng),
        "Replace": {"pattern": pattern(rng, EMPTY_PATTERNS), "content": rng.choice(["", " "])},
        "Strip": {"content": rng.choice("a "), "start": rng.randint(0, 2), "stop": int(flag(rng))},
        "WordPiece": {"prefix": "##", "cleanup": flag(rng)},
    }
    return one_of(rng, kinds, "decoders", decoder)


def template(rng, sequences):
    slots = [("Sequence", name) for name in sequences]
    slots += [("SpecialToken", rng.choice("xy")) for _ in range(rng.randint(0, 3))]
    rng.shuffle(slots)
    return [{kind: {"id": name, "type_id": rng.randint(0, 2)}} for kind, name in slots]


def post_processor(rng):
    markers = {"cls": ["<s>", 1], "sep": ["</s>", 2]}
    kinds = {
        "BertProcessing": markers,
        "RobertaProcessing": markers | flags(rng, "trim_offsets", "add_prefix_space"),
        "ByteLevel": byte_level_options(rng),
        "TemplateProcessing": {
            "single": template(rng, rng.choice(["A", "A", "AA"])),
            "pair": template(rng, "AB"),
            "special_tokens": {
                "x": {"id": "x", "ids": [1], "tokens": ["x"]},
                "y": {"id": "y", "ids": [2, 900], "tokens": ["y", " z"]},
            },
        },
    }
    return one_of(rng, kinds, "processors", post_processor)


def entries(rng):
    """The unknown token comes first."""
    found = ["<unk>", *rng.sample("abcé中▁ A1.", 8), *(small_text(rng, 3) for _ in range(20))]
    if flag(rng):
        found += byte_level.stand_ins()
    if flag(rng):
        found += [f"<0x{byte:02X}>" for byte in range(rng.choice([0xE0, 0x100]))]
    return found


def numbered(tokens):
    return {token: id for id, token in enumerate(dict.fromkeys(tokens))}


def bpe(rng):
    prefix, suffix = rng.choice(["", "", "##"]), rng.choice(["", "", "</w>"])
    tokens = entries(rng) + [p + c + s for c in "abc" for p in ("", prefix) for s in ("", suffix)]
    active, merges = tokens[-12:], []
    for _ in range(25):
        left, right = rng.choice(active), rng.choice([t for t in active if t.startswith(prefix)])
        merges.append([left, right])
        active.append(left + right[len(prefix) :])
    rng.shuffle(merges)
    return flags(rng, "fuse_unk", "byte_fallback", "ignore_merges") | {
        "vocab": numbered(tokens + active),
        "merges": merges if flag(rng) else [" ".join(pair) for pair in merges],
        "unk_token": rng.choice(["<unk>", "<unk>", None]),
        "continuing_subword_prefix": prefix or None,
        "end_of_word_suffix": suffix or None,
    }


def unigram(rng):
    scores = [-1, -2.0, -0.1, -0.2, -0.3, 1.5, -rng.random() * 20, -1e-7 * rng.random()]
    return {
        "vocab": [[piece, rng.choice(scores)] for piece in entries(rng)],
        "unk_id": rng.choice([0, 0, 0, 1, None]),
        "byte_fallback": flag(rng),
    }


def wordpiece(rng):
    prefix = rng.choice(["##", "##", "", "a"])
    return {
        "vocab": numbered(entries(rng) + [prefix + entry for entry in entries(rng)]),
        "unk_token": "<unk>",
        "continuing_subword_prefix": prefix,
        "max_input_chars_per_word": rng.choice([0, 4, 100, 100]),
    }


def word_level(rng):
    return {"vocab": numbered(entries(rng)), "unk_token": "<unk>"}


def added_tokens(rng):
    contents = rng.choices(["<s>", "ab", "abc", "b", " a", "A", "  ", "é", "<unk>", ""], k=3)
    names = ("single_word", "lstrip", "rstrip", "normalized", "special")
    return [{"id": 7, "content": content, **flags(rng, *names)} for content in contents]


def truncation(rng):
    return {
        "max_length": rng.randint(0, 9),
        "strategy": rng.choice(["LongestFirst", "LongestFirst", "OnlyFirst", "OnlySecond"]),
        "stride": rng.choice([0, 0, 2]),
        "direction": rng.choice(["Left", "Right"]),
    }


def padding(rng):
    return {
        "strategy": rng.choice(["BatchLongest", {"Fixed": rng.randint(0, 12)}]),
        "direction": rng.choice(["Left", "Right"]),
        "pad_to_multiple_of": rng.choice([None, 0, 4]),
        **{"pad_id": 3, "pad_type_id": 2, "pad_token": "<pad>"},
    }


def random_pipeline(rng):
    models = {"BPE": bpe, "Unigram": unigram, "WordPiece": wordpiece, "WordLevel": word_level}
    kind = rng.choice([*models, "BPE"])
    document = {"model": models[kind](rng) | ({"type": kind} if flag(rng) else {})}
    chances = {normalizer: 0.7, pre_tokenizer: 0.8, post_processor: 0.6, decoder: 0.8}
    for part, chance in (chances | {added_tokens: 0.5, truncation: 0.25, padding: 0.2}).items():
        if rng.random() < chance:
            document[part.__name__] = part(rng)
    return document
