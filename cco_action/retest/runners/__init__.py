"""The test runners that cco knows, a file each."""
