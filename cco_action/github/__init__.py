"""The Action, on GitHub or Gitea: its events, whose approval counts, and what it writes for the runner."""
