"""Rules on the evidence that task commands record."""
