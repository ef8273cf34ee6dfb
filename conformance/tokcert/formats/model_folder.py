"""A folder as `save_pretrained` writes it. Its answers are those of its tokenizer.json."""

from tokcert.formats.format import Format
from tokcert.formats.tokenizer_json import TOKENIZER_JSON

MODEL_FOLDER = Format(
    name="model_folder",
    file_names=TOKENIZER_JSON.file_names,
    kind_of_file="model folders",
    # With truncation off, nothing overflows.
    features=TOKENIZER_JSON.features - {"overflow"},
    read_vocabulary=None,
    folder_of=TOKENIZER_JSON,
)
