#!/bin/sh
# Succeeds only if the cco on PATH passes an allowed change and refuses a protected one.
set -eu
cd "$(mktemp -d)"
git init --quiet --initial-branch main
git config user.name smoke-test
git config user.email smoke-test@example.org
git commit --quiet --allow-empty --message Start
git switch --quiet --create agent/smoke-test

# judge FILE EXIT_CODE VERDICT
judge() {
    echo text >"$1"
    git add "$1"
    git commit --quiet --message "Add $1"
    code=0
    verdict=$(cco check --json </dev/null) || code=$?
    echo "$verdict"
    [ "$code" -eq "$2" ]
    echo "$verdict" | grep -q "\"verdict\": \"$3\""
}

judge notes.txt 0 pass
judge AGENTS.md 1 fail
