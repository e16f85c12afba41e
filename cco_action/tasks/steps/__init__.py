"""The commands that take a run from its start to its completion, one step each."""
