"""One file for each language. Each turns a syntax tree into an Inventory."""
