"""Patterns as `tokenizers` reads and matches them, on top of Python's `re`."""
