"""Planning checks, running them, and judging the answers."""
