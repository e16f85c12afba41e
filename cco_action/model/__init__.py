"""The frozen data that every layer shares: a change, its findings and the verdict."""
