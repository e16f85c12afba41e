"""`cco run`: snapshot, execute, scope check, verify, then keep or roll back."""
