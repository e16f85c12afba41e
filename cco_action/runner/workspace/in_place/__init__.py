"""The user's own work tree as the workspace: a snapshot first, and a rollback if the work is rejected."""
