"""The rules that forbid an answer to depend on what came before it. The first is the widest."""

RULES_AGAINST_STATE = ("0215.no-state", "0245.any-history", "0252.fresh-start", "0253.per-request")
