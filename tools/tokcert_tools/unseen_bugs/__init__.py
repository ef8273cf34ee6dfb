"""Port bugs that diagnosis has never seen, to measure how often it names the right rule.

Each is an adapter that wraps upstream. A model wrote and labelled them from the rules alone,
without reading the fault catalogue, the cases or the diagnosis, and before any was run. A bug
that diagnosis has been tuned on no longer measures it.

A bug is a class with `labels`: the rules that it breaks, or `state`, or `refusal`. Each family's
file imports none of the others, so that another release of tokcert can run it by its path.
"""
