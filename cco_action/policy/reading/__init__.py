"""The steps between a parsed YAML file and a Document. `policy/reader.py` runs them in order."""
