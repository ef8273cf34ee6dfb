"""Plausible mistakes, which measure the suite and let it name a bug."""
