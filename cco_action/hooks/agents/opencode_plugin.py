"""The plugin that calls the pre-write hook from opencode 1 and 2, which have no hook settings."""

import json
from pathlib import Path

from cco_action.errors import CcoError
from cco_action.files import write_atomic
from cco_action.text import encode

_MARKER = b"// Managed by cco"
_PLUGIN = """\
// Managed by cco: `cco install opencode` writes this file, `cco uninstall opencode` removes it.
import { spawnSync } from "node:child_process";

const COMMAND = %s;

function judge(cwd, tool, args) {
  if (!["write", "edit", "multiedit", "patch", "apply_patch"].includes(tool)) return;
  const input = JSON.stringify({ cwd, tool_name: tool, tool_input: args });
  const done = spawnSync("/bin/sh", ["-c", COMMAND], { cwd, input, encoding: "utf8" });
  if (done.status !== 0) throw new Error(done.stderr || "cco could not judge this write.");
}

// OpenCode 1 calls server, and OpenCode 2 calls setup.
export default {
  id: "cco",
  server: async ({ directory }) => ({
    "tool.execute.before": async ({ tool }, { args }) => judge(directory, tool, args),
  }),
  setup: async (context) => {
    await context.tool?.hook("execute.before", async ({ tool, input }) =>
      judge(context.location.directory, tool, input),
    );
  },
};
"""


def write(path: Path, command: str) -> None:
    if path.exists() and not _is_ours(path):
        raise CcoError("install_failed", f"{path} is not cco's.", "Rename it, and install again.")
    write_atomic(path, encode(_PLUGIN % json.dumps(command)))


def remove(path: Path) -> bool:
    if not _is_ours(path):
        return False
    path.unlink()
    return True


def _is_ours(path: Path) -> bool:
    return path.is_file() and path.read_bytes().startswith(_MARKER)
