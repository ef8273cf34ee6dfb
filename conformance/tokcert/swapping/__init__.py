"""The only place that patches or traces the reference."""
