"""A folder as `save_pretrained` writes it. Its tokenizer.json alone decides the ids."""

import codecs
import os
from pathlib import Path

from tokcert_reference import loading
from tokcert_reference.formats import json_values, tokenizer_json
from tokcert_reference.formats.json_values import Node
from tokcert_reference.loading import DEFAULT_LIMITS, LoadLimits
from tokcert_reference.pipeline import Tokenizer
from tokcert_reference.rules import implements


def load_model_folder(
    folder: str | os.PathLike[str], limits: LoadLimits = DEFAULT_LIMITS
) -> Tokenizer:
    return without_limits(saved_pipeline(Path(folder), limits))


@implements("0259.pipeline-as-saved")
def saved_pipeline(folder: Path, limits: LoadLimits) -> Tokenizer:
    with loading.reading(folder / "tokenizer.json", limits) as data:
        document = json_values.parse(data.removeprefix(codecs.BOM_UTF8))
        return tokenizer_json.tokenizer(Node(document, limits))


@implements("0259.limits-off")
def without_limits(tokenizer: Tokenizer) -> Tokenizer:
    tokenizer.truncation = tokenizer.padding = None
    return tokenizer
