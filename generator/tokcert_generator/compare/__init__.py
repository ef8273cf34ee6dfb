"""Running an adapter live beside upstream, on the user's text or on fuzzed text."""
