"""A folder of oracles: its manifest, models, recorded answers and sweeps."""
