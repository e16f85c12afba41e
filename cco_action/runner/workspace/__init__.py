"""Where an attempt takes place. `interface` is all that the pipeline knows of it."""
