"""A .model file, read and run as `sentencepiece` does."""
