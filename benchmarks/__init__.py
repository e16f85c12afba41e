"""Times cco on generated repositories. docs/performance.md has the method and the figures."""
