"""The catalogue of faults: bugs that a port could have, each as one wrong step of the reference."""
