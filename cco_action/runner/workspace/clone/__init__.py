"""Isolated runs: the agent works in a private clone."""
