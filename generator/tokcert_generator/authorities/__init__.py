"""The authorities as adapters. Each file stands alone, so that `--python` can run it."""
