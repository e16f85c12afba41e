"""What the results of running the old tests on the new code mean. Nothing here runs anything."""
