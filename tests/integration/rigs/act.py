"""Runs one job of a workflow with act, on this machine and with no network.

The Actions that cco's workflows use cannot be downloaded here, so those in actions/ stand in for them.
"""

import json
import re
import shutil
import tempfile
from pathlib import Path

import yaml

from .machine import CHECKOUT, tool

ACTION = f"example/cco@{'1' * 40}"
STAND_INS = Path(__file__).with_name("actions")
INSTALLED_FILES = ("install", "requirements", "cco_action", "hooks", "pyproject.toml", "README.md")
OFFLINE = (
    "--platform=ubuntu-latest=-self-hosted",
    "--no-cache-server",
    "--container-daemon-socket=-",
    "--action-offline-mode",
    "--no-skip-checkout",
)
CONTEXT = ("api_url", "repository", "repository_owner", "ref", "run_id", "run_number")


class Act:
    def __init__(self, sandbox, cco):
        self.sandbox = sandbox
        self.actions = {ACTION: self._own_action(cco)}
        for file in ("cco_action/adopt/retest-workflow.yml", "install/action.yml"):
            for uses, name in re.findall(r"uses: (actions/([\w-]+)@\w+)", (CHECKOUT / file).read_text()):
                self.actions[uses] = STAND_INS / name

    def _own_action(self, cco):
        """cco's repository. Its `install` Action is the real one, and its gate runs cco without the container."""
        folder = self.sandbox.folder("action")
        for name in INSTALLED_FILES:
            if (CHECKOUT / name).is_dir():
                shutil.copytree(CHECKOUT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
            else:
                shutil.copy(CHECKOUT / name, folder)
        action = yaml.safe_load((CHECKOUT / "action.yml").read_text())
        inputs = {f"INPUT_{name.upper()}": f"${{{{ inputs.{name} }}}}" for name in action["inputs"]}
        step = {"shell": "bash", "env": inputs, "run": f"{cco} action"}
        action["runs"] = {"using": "composite", "steps": [step]}
        (folder / "action.yml").write_text(yaml.safe_dump(action))
        return folder

    def run(self, workflow, context, variables):
        """`context` is what the workflow knows as `github`."""
        job = Path(tempfile.mkdtemp(prefix="job-", dir=self.sandbox.root))
        (job / "workflow.yml").write_text(yaml.safe_dump(workflow))
        (job / "event.json").write_text(json.dumps(context["event"]))
        (job / "empty").mkdir()
        variables = {
            **{f"GITHUB_{name.upper()}": context[name] for name in CONTEXT},
            "GITHUB_SERVER_URL": context["server_url"].rstrip("/"),
            "SHA_REF": context["sha"],  # act's name for GITHUB_SHA
            "PIP_NO_INDEX": "1",
            "PIP_NO_COMPILE": "0",  # pip reads this as the value of --compile
            "PIP_FIND_LINKS": tool("server-python/wheels"),
            **variables,
        }
        return self.sandbox.run(
            tool("act/bin/act"),
            context["event_name"],
            *OFFLINE,
            f"--workflows={job / 'workflow.yml'}",
            f"--eventpath={job / 'event.json'}",
            f"--actor={context['actor']}",
            f"--secret=GITHUB_TOKEN={context['token']}",
            *(f"--local-repository={uses}={folder}" for uses, folder in self.actions.items()),
            *(f"--env={name}={value}" for name, value in variables.items()),
            cwd=job / "empty",
            env={"ACT_DISABLE_VERSION_CHECK": "1", "PATH": "/usr/bin:/bin"},
        )
