"""One function for each question that an entry can ask. Each collects a change and evaluates it."""
