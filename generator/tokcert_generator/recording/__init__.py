"""From a spec to oracle files."""
