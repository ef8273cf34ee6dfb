"""Readers for the files that `tokenizers` defines."""
