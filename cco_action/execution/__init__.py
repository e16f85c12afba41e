"""Run a command on a given tree, and say what happened: the private clone, its dependencies, the sandbox and the processes."""
