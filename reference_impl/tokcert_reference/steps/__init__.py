"""The steps of `tokenizers` that come before and after the model."""
