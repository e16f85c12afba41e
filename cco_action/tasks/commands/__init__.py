"""The task commands that need no run: writing tasks and specs, and asking what a task may do."""
