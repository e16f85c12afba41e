"""Where the policy lives."""

from cco_action.errors import InvalidFile

CONFIG = ".cco.yaml"
TASKS = ".agent-os/tasks.yaml"
ROUTER = ".agent-os/workflows/router.yaml"
WRITE_POLICY = ".agent-os/write-policy.yaml"
EVALS = ".agent-os/evals.yaml"
SPECS = ".agent-os/specs.yaml"
SPEC_FOLDER = ".agent-os/specs"
PHASE_POLICY = ".agent-os/phase-policy.yaml"
DISPATCH_POLICY = ".agent-os/dispatch-policy.yaml"
EFFECT_POLICY = ".agent-os/effect-policy.yaml"
TOOL_REGISTRY = ".agent-os/tool-registry.yaml"
FABRIC_LINK = ".agent-os/fabric-link.yaml"
READ_POLICY = ".agent-os/read-policy.yaml"

POLICY_FILES = (
    CONFIG, TASKS, ROUTER, WRITE_POLICY, EVALS, SPECS, PHASE_POLICY, DISPATCH_POLICY, EFFECT_POLICY,
    TOOL_REGISTRY, FABRIC_LINK, READ_POLICY,
)  # fmt: skip

MAX_FILE_BYTES = 8 * 1024 * 1024


def too_large(file: str) -> InvalidFile:
    return InvalidFile(file, 1, "The file is larger than the limit of 8 MiB.", "Remove old entries.")


def schema_name(file: str) -> str:
    """`.cco.yaml` has the schema `cco`, `.agent-os/tasks.yaml` has `tasks`, and so on."""
    return file.rpartition("/")[2].removesuffix(".yaml").lstrip(".")
