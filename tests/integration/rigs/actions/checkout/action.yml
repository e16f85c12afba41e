name: checkout
description: Stands in for actions/checkout, and leaves what it leaves with fetch-depth 0.
inputs:
  ref: {description: The commit.}
  fetch-depth: {description: Ignored.}
  persist-credentials: {description: Ignored.}
runs:
  using: composite
  steps:
    - shell: bash
      env:
        REF: ${{ inputs.ref }}
        TOKEN: ${{ github.token }}
      run: |
        login=$(printf 'x-access-token:%s' "$TOKEN" | base64 -w0)
        git init --quiet
        git remote add origin "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
        git -c "http.extraheader=AUTHORIZATION: basic $login" fetch --quiet origin \
          '+refs/heads/*:refs/remotes/origin/*' "$REF"
        git checkout --quiet --detach "$REF"
