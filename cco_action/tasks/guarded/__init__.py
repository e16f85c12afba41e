"""`cco run --task-id`: the runner guards the agent, and this package takes the steps for it."""
