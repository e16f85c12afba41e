"""Starts the real programs that `.ci/tools` installs."""
