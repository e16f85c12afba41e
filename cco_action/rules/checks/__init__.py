"""Rules on what a change does to the tests and checks themselves."""
