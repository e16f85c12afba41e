"""Times cco on generated repositories. docs/reference/performance.md has the method and the figures."""
