"""Known failures: wrong answers that a port has owned up to, each pinned as it is."""
