"""A run's folder of evidence: reading it, adding to it, and telling what it still lacks."""
