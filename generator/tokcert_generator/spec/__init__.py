"""Reading a spec: its ADRs, cases, claims and model declarations."""
