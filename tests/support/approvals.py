"""Gated changes, and the two ways to approve them."""

GATED = ("human_gate_required", "CLAUDE.md")
EDIT_GATED = {"CLAUDE.md": "Prefer small commits.\n"}


def command(project):
    """The comment that approves the current branch."""
    approval_id = project.check("--agent")["approval_id"]
    assert approval_id
    return f"/cco approve {approval_id}"


class Key:
    def __init__(self, sandbox, name="ana"):
        self.path = sandbox.folder("keys") / name
        sandbox.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "", "-f", self.path).ok()
        self.signer = f"{name}@example.org {self.path.with_suffix('.pub').read_text().strip()}"

    def policy(self, more=""):
        return {".cco.yaml": f"approvers:\n  ssh: ['{self.signer}']\n{more}"}

    def approve(self, repo, **options):
        return repo.cco("approve", "--key", self.path, "--yes", **options)
