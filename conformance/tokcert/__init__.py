"""Certify a tokenizer against recorded upstream answers."""
