"""Mutation testing of the reference, with the oracles as its only tests."""
