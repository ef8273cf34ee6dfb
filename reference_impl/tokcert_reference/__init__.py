"""The spec as readable Python."""
