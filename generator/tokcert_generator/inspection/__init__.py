"""Checks on a model's files: `audit` holds it against itself, and `diff` against another."""
