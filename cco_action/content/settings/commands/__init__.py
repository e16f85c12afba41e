"""The commands that run checks, in CI files and task runners, and what became of each."""
