"""Reads what is inside files: tests, the settings of checks, and manifests. Nothing of it is ever run."""
