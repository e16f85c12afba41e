"""The rules. Each is one file, reads only its case, and is listed in registry.py."""
