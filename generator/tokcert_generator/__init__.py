"""Read the spec, ask upstream, write the oracles. Nothing here is public."""
