"""Working out the recipes of bulk cases, by asking upstream."""
