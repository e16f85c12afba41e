- id: cco
  name: cco
  description: Refuse a coding agent's commit when it leaves the limits that the maintainers set.
  entry: cco hook pre-commit
  language: python
  # The framework's file list leaves out deletions and symlinks, so cco always runs and reads the index itself.
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit]
  minimum_pre_commit_version: "3.2.0"
