"""The command line and the upkeep behind it. Nothing here is public."""
