"""Rules on which paths a change touches."""
