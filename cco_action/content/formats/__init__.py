"""File formats, each read into plain keys and values with their lines.

Each module has `read(text) -> ParsedFile`, which raises Unreadable, and imports its own parser.
"""
