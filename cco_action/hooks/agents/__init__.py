"""What the pre-write hook knows of agents: their settings files, tool calls and patches."""
