"""`cco runs`: what the runs of a repository left, and what can be done with it."""
