"""The sandbox of an isolated run: whether the machine has one, and what a program sees in it."""
