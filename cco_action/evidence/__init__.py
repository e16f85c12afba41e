"""The evidence that a task's run leaves, and its verification, over bytes from any source."""
