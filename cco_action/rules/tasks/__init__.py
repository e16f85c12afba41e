"""Rules on the task or route that a change belongs to."""
