"""Keeping ADRs honest: unchanged once accepted, indexed, linked and proved by cases."""
