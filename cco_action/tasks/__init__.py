"""The task commands: they record a run's evidence, and verify it."""
