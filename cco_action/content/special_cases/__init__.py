"""Finds source that is written to suit the tests."""
