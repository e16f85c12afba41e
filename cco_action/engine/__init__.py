"""Gather the facts from git and put them to the gate. Every entry judges through here."""
