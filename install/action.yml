name: Install cco
description: Put the command cco on PATH, from this Action's own ref, and leave the job's Python as it is.

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
      with:
        python-version: "3.12"
        update-environment: false
    - shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      # With -I, neither the workspace nor the project's PYTHONPATH is on cco's import path.
      # What goes on PATH is a folder of the runner's, and no value from a pull request.
      run: | # zizmor: ignore[github-env]
        source="$GITHUB_ACTION_PATH/.."
        target="$RUNNER_TEMP/cco"
        "$PYTHON" -I -m venv "$target/venv"
        install=("$target/venv/bin/python" -I -m pip install --quiet --disable-pip-version-check)
        "${install[@]}" --only-binary :all: --require-hashes -r "$source/requirements/runtime.txt"
        "${install[@]}" --no-index --no-deps --no-build-isolation "$source"

        # A folder of its own, since the environment's bin would also put its python on PATH.
        mkdir -p "$target/bin"
        printf '#!/usr/bin/env bash\nexec %q -I -m cco_action "$@"\n' "$target/venv/bin/python" > "$target/bin/cco"
        chmod +x "$target/bin/cco"
        echo "$target/bin" >> "$GITHUB_PATH"
