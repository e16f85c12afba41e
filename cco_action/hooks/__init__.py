"""The hook entries and their installer."""
