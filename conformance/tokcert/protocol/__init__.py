"""Talking to an adapter, however it behaves."""
