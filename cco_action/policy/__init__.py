"""What a maintainer allows: patterns, the policy files and the immutable Policy."""
