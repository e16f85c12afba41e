# yaml-language-server: $schema=cco_action/policy/schemas/cco.json
# cco gates its own pull requests, in .github/workflows/cco.yml.

findings:
  protected_path: approve # a workflow sometimes has to change

# An agent may push a change that needs approval. The pull request then waits for a review.
approvals_at: merge

approvers:
  reviews: true

# What `make test` runs.
tests:
  command: .venv/bin/python -m pytest -n auto --ignore=tests/integration

# These decide what CI and a release run, and what they install.
human_gated: [.ci/, .github/, /install/, requirements/, /action.yml, /Dockerfile, /Makefile, /pyproject.toml]
