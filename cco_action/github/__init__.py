"""The GitHub Action: its events, its REST client and what it writes for the runner."""
