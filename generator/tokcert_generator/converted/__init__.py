"""Judging a converted file, or a server, by the answers of the original model."""
