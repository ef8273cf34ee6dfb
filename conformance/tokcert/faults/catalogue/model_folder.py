"""Mistakes in loading a whole folder."""

from tokcert.faults.fault import Step, fault
from tokcert_reference.steps import byte_level, normalizers


@fault("0259.limits-off", "formats.model_folder.without_limits")
def folder_keeps_saved_limits(right: Step) -> Step:
    """The padding and truncation that were saved in tokenizer.json are applied. Turn them off."""
    return lambda tokenizer: tokenizer


@fault(
    "0259.pipeline-as-saved",
    "formats.model_folder.saved_pipeline",
    invisible_on=dict.fromkeys(("folder-wordpiece", "folder-unigram"), "It is not byte-level."),
)
def folder_rebuilt_as_gpt2(right: Step) -> Step:
    """The steps of the class GPT2Tokenizer replace the file's, so that one such as Digits is lost.
    Load tokenizer.json as it is: in transformers 5, set tokenizer_class to PreTrainedTokenizerFast.
    """

    def saved_pipeline(folder: Step, limits: Step) -> Step:
        tokenizer = right(folder, limits)
        if isinstance(tokenizer.decoder, byte_level.ByteLevelDecoder):
            tokenizer.normalizer = normalizers.Normalizer()
            tokenizer.pre_tokenizer = byte_level.ByteLevelPreTokenizer(add_prefix_space=False)
        return tokenizer

    return saved_pipeline
