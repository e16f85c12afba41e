"""Run the old tests on the new code. This gathers results as facts; the rules judge them."""
