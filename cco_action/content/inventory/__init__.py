"""The tests of a change before and after, and what became of each."""
