"""The settings of checks, compared by key and with a direction."""
