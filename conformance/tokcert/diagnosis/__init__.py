"""From failed checks to their causes."""
