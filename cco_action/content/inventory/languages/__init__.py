"""One folder for each language. Its `inventory` turns the text of a file into an Inventory."""
