#!/bin/sh
# Installs the real agent CLIs, with a link to each in .tools/agents/bin. Their install scripts are
# not run, so none of their code starts outside a test's network namespace.
set -eu

packages='@anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 opencode-ai@1.19.5 @opencode/cli@2.2.5 @github/copilot@1.0.102'
target="$(cd "$(dirname "$0")/../.." && pwd)/.tools/agents"

if [ "$(cat "$target/.ready" 2> /dev/null)" != "$packages" ]; then
    rm -rf "$target"
    mkdir -p "$target"
    # shellcheck disable=SC2086 # one word for each package
    npm install --prefix "$target" --ignore-scripts --save-exact --no-audit --no-fund --loglevel=error $packages
fi

link() {
    [ -x "$2" ] || { echo "npm did not install $2. Run this again." >&2; rm -f "$target/.ready"; exit 1; }
    ln -srf "$2" "$target/bin/$1"
}

platform=$(node -p 'process.platform + "-" + process.arch')
mkdir -p "$target/bin/opencode2"
link claude "$target/node_modules/@anthropic-ai/claude-code-$platform/claude"
link codex "$target/node_modules/@openai/codex/bin/codex.js"
link opencode "$target/node_modules/opencode-$platform/bin/opencode"
link opencode2/opencode "$target/node_modules/@opencode/cli-$platform/bin/opencode"
link copilot "$target/node_modules/@github/copilot-$platform/copilot"
link node "$(node -p process.execPath)" # for codex's launcher
echo "$packages" > "$target/.ready"
