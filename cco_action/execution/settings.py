"""The settings of one run: the policy's, then one person's git settings, then the command's options."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from cco_action.errors import CcoError, UsageError
from cco_action.execution.sandbox.bubblewrap import decide
from cco_action.git.repo import Repo
from cco_action.policy.model import Policy
from cco_action.policy.runner_settings import RunnerSettings

_SANDBOX_VALUES = ("required", "auto", "off")


class IsolationOptions(NamedTuple):
    """The command's options for the private clone and its sandbox."""

    no_sandbox: bool = False
    setup: Sequence[str] = ()  # in place of runner.setup
    readable: Sequence[str] = ()
    env: Sequence[str] = ()
    network: bool = False


def settings_for(policy: Policy, repo: Repo, options: IsolationOptions) -> RunnerSettings:
    """The runner's settings with git's settings and the options applied.

    Raises CcoError for a setting or an option that cannot work.
    """
    settings = policy.runner
    return settings._replace(
        sandbox=_sandbox(policy, repo, options),
        setup=options.setup or settings.setup,
        readable=[*settings.readable, *repo.setting_values("cco.readable"), *options.readable],
        env=[*settings.env, *repo.setting_values("cco.env"), *options.env],
        network=settings.network or options.network or _wants_the_network(repo),
    )


def existing_path(text: str) -> str:
    """A path as it was typed on the command line, in full."""
    path = os.path.abspath(os.path.expanduser(text))
    if not os.path.exists(path):
        raise UsageError(f"--readable names {path}, which does not exist.", "Correct the path.")
    return path


def _sandbox(policy: Policy, repo: Repo, options: IsolationOptions) -> str:
    personal = repo.setting("cco.sandbox")
    if personal is not None and personal.lower() not in _SANDBOX_VALUES:
        fix = f"Set it to one of: {', '.join(_SANDBOX_VALUES)}."
        raise UsageError(f"The git setting cco.sandbox is '{personal}'.", fix)
    if policy.config.get("runner", "sandbox") != "required":
        return "off" if options.no_sandbox else (personal or policy.runner.sandbox).lower()
    decide("required", may_opt_out=False)
    if options.no_sandbox:
        cause = f"The policy requires the sandbox ({policy.config.source('runner', 'sandbox')}), so --no-sandbox cannot apply."
        raise CcoError("usage", cause, "Leave it out.")
    return "required"


def _wants_the_network(repo: Repo) -> bool:
    value = repo.setting("cco.network") or "false"
    if value.lower() not in ("true", "yes", "on", "1", "false", "no", "off", "0"):
        raise UsageError(f"The git setting cco.network is '{value}'.", "Set it to true or false.")
    return value.lower() in ("true", "yes", "on", "1")
