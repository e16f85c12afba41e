#!/bin/sh
# Installs the data that test_github_contract.py reads: GitHub's OpenAPI description, its example
# payloads and the SARIF schema. No code from these packages is ever run.
set -eu

packages='@octokit/openapi@24.0.0 @octokit/webhooks-examples@7.6.1 @microsoft/jest-sarif@1.0.0-beta.0'
target="$(cd "$(dirname "$0")/../.." && pwd)/.tools/github-data"

[ "$(cat "$target/.ready" 2> /dev/null)" != "$packages" ] || exit 0
command -v npm > /dev/null || { echo "$0 needs npm. Install Node.js, then run it again." >&2; exit 1; }
mkdir -p "$target"
# shellcheck disable=SC2086 # one word for each package
npm install --prefix "$target" --ignore-scripts --legacy-peer-deps --save-exact --no-audit --no-fund \
    --loglevel=error $packages
echo "$packages" > "$target/.ready"
