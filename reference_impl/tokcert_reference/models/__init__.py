"""The four models of `tokenizers`, each of which turns one word into tokens."""
