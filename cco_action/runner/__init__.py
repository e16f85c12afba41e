"""`cco run`: start an agent, check its work, then keep or reject it.

`run` is the entry. It plans with `preflight`, and makes one `attempt` for each tier of `routing`.
"""
