"""For each kind of question, collect the changes and put them to `evaluate`."""
