"""Taking cco into use: set-up, a replay of history, and a check that the gate really protects."""
