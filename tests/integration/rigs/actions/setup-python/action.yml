name: setup-python
description: Stands in for actions/setup-python, with Debian's Python.
inputs:
  python-version: {description: Ignored.}
  update-environment: {description: Ignored.}
outputs:
  python-path:
    description: The interpreter.
    value: /usr/bin/python3
runs:
  using: composite
  steps:
    - {shell: bash, run: /usr/bin/python3 --version}
