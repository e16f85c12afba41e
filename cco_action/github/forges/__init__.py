"""One adapter for each forge, which turns its JSON into the records that the Action decides on."""
