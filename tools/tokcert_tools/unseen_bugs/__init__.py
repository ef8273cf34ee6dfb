"""Port bugs that diagnosis has never seen, to measure how often it finds the cause.

Each is an adapter that wraps upstream. A model wrote and labelled them from the rules alone,
without reading the fault catalogue, the cases or the diagnosis. A bug that diagnosis has been
tuned on no longer measures it.

A bug is a class with its `component`, and with `labels`: the rules that it breaks. A port in
mixed.py has three as its `parts`. No file imports another, since each is run by its path.
"""
