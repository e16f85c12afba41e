name: upload-artifact
description: Stands in for actions/upload-artifact, and speaks the protocol of its version 4.
inputs:
  name: {description: The artifact's name.}
  path: {description: One file.}
  if-no-files-found: {description: Ignored. A missing file is an error.}
  overwrite: {description: Ignored.}
runs:
  using: composite
  steps:
    - shell: bash
      env:
        NAME: ${{ inputs.name }}
        FILE: ${{ inputs.path }}
      run: /usr/bin/python3 "$GITHUB_ACTION_PATH/upload.py" "$NAME" "$FILE"
