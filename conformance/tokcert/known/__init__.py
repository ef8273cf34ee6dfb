"""Known failures: wrong answers that a port has listed, each pinned as it is."""
