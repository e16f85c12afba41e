version: 1
# These decide what CI and a release run, and what they install.
human_gated: [.ci/, .github/, requirements/, /action.yml, /Dockerfile, /Makefile, /pyproject.toml]
