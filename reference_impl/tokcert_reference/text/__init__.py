"""Text and tokens, and their places in the original input."""
