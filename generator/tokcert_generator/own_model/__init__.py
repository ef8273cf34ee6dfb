"""The user's own model: finding its files, choosing its cases, and keeping its oracles."""
