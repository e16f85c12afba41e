"""The rules on the results of running the old tests on the new code."""
