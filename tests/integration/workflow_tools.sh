#!/bin/sh
# Install the workflow linters that test_workflows.py runs into .tools/workflows/bin. Needs micromamba.
set -eu

ACTIONLINT=1.7.12
SHELLCHECK=0.11.0 # actionlint checks `run:` scripts only when it finds shellcheck
ZIZMOR=1.33.1

cd "$(dirname "$0")/../.."
prefix=$PWD/.tools/workflows
wanted="actionlint=$ACTIONLINT shellcheck=$SHELLCHECK zizmor==$ZIZMOR"

if [ -f "$prefix/.ready" ] && [ "$(cat "$prefix/.ready")" = "$wanted" ]; then
    exit 0
fi
if ! command -v micromamba >/dev/null; then
    echo 'micromamba is not on PATH. Install it: the workflow tests take actionlint from conda-forge.' >&2
    exit 1
fi

rm -rf "$prefix"
micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge \
    "actionlint=$ACTIONLINT" "shellcheck=$SHELLCHECK"
"${PYTHON:-python3}" -m venv "$prefix/venv"
"$prefix/venv/bin/python" -m pip install --quiet --disable-pip-version-check --only-binary :all: "zizmor==$ZIZMOR"
ln -s ../venv/bin/zizmor "$prefix/bin/zizmor"
echo "$wanted" >"$prefix/.ready"
