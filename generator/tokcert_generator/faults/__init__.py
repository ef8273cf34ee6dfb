"""Measuring the suite and its diagnosis on the catalogued faults."""
