"""The certificate, and the ways to show it."""
