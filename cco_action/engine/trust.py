"""The default branch, its policy, and the other branches that only people update."""

from collections.abc import Mapping
from typing import NamedTuple

from cco_action.engine.policies import PolicyReader
from cco_action.errors import CcoError, InvalidFile
from cco_action.git.repo import Ref, Repo
from cco_action.policy.floor import has_floor_rules
from cco_action.policy.model import Policy
from cco_action.policy.near_misses import near_misses

HEADS, ORIGIN = "refs/heads/", "refs/remotes/origin/"
_USUAL = (f"{ORIGIN}HEAD", f"{ORIGIN}main", f"{ORIGIN}master", f"{HEADS}main", f"{HEADS}master")


class Trust(NamedTuple):
    """What a change is judged against: the default branch, its policy and the other trusted branches."""

    repo: Repo
    reader: PolicyReader
    ref: str | None  # the default branch, in full
    commit: str | None
    policy: Policy
    broken: InvalidFile | None  # the first policy file that cannot be read
    tips: dict[str, str]  # by full name, the default branch first
    is_lost: bool  # there should be a default branch, and none was found
    notes: list[str]  # on files that look like policy and are not read, for every verdict

    def is_trusted(self, branch: str) -> bool:
        """It is the default branch or another that only people update, and not named like an agent's."""
        is_default = self.ref is not None and branch == short_name(self.ref)
        return self.policy.trusts(branch) or (is_default and not self.policy.agent_branches.match(branch))

    @property
    def for_floors(self) -> "Trust":
        """A repository chooses its other trusted branches, so they vouch for no commit to a floor."""
        if not self.commit or set(self.tips.values()) == {self.commit} or not has_floor_rules(self.policy):
            return self
        return self._replace(tips={self.ref or self.commit: self.commit})

    def require_policy(self) -> Policy:
        if self.is_lost:
            raise no_default_branch(self.repo)
        if self.broken:
            error = self.broken
            fix = f"{error.fix} A person must push that to the default branch, in a change of policy files only."
            raise InvalidFile(error.file, error.line, error.problem, fix)
        return self.policy


def no_default_branch(repo: Repo) -> CcoError:
    named = repo.setting("cco.policyref")
    if named:
        cause = f"The git setting cco.policyRef names '{named}', which does not exist here."
        return CcoError("no_default_branch", cause, "Fetch or push that branch, or correct the setting.")
    if repo.is_bare and repo.head_ref:
        cause = f"cco reads its policy from the branch that the server's HEAD names, and {repo.head_ref} does not exist."
        fix = "Push that branch, or run this in the server's repository: git symbolic-ref HEAD refs/heads/BRANCH"
        return CcoError("no_default_branch", cause, fix)
    return CcoError(
        "no_default_branch",
        "cco reads its policy from the default branch, and found none.",
        "Fetch it (`git fetch origin +refs/heads/main:refs/remotes/origin/main`), "
        "or name it with --policy-ref or `git config cco.policyRef BRANCH`.",
    )


def short_name(ref: str) -> str:
    if ref.startswith("refs/remotes/"):
        return ref.split("/", 3)[-1]
    return ref.removeprefix(HEADS)


def default_candidates(repo: Repo, policy_ref: str | None) -> list[str]:
    """The refs that would be the default branch, best first, whether they exist or not."""
    named = policy_ref or repo.setting("cco.policyref")
    if named:
        in_full = named if named.startswith("refs/") else HEADS + named
        return [repo.full_name(named) or in_full]
    if repo.is_bare and repo.head_ref:
        return [repo.head_ref, *_USUAL]
    return list(_USUAL)


def default_branch(
    repo: Repo, policy_ref: str | None, refs: Mapping[str, Ref]
) -> tuple[str | None, str | None]:
    """Its full name and its tip. A policy ref that is no branch gives only a commit."""
    ref = next((name for name in default_candidates(repo, policy_ref) if name in refs), None)
    if ref:
        return refs[ref].points_to or ref, refs[ref].oid
    if policy_ref and refs:
        return None, repo.resolve(policy_ref, "The ref")
    named = policy_ref or repo.setting("cco.policyref")
    if named:
        return None, repo.commit(named)
    return None, None


def find_trust(
    repo: Repo,
    policy_ref: str | None = None,
    refs: Mapping[str, Ref] | None = None,
    reader: PolicyReader | None = None,
) -> Trust:
    """`refs` stands in for the repository's own, to see it as a push would leave it."""
    refs = repo.refs if refs is None else refs
    ref, commit = default_branch(repo, policy_ref, refs)
    reader = reader or PolicyReader(repo)
    policy, errors = reader.load(commit)
    tips = {ref or commit: commit} if commit else {}
    tips |= _other_trusted_tips(repo, policy, refs)
    notes = near_misses(repo.files(commit))
    is_lost = not commit and not _is_new(policy, refs)
    return Trust(repo, reader, ref, commit, policy, next(iter(errors), None), tips, is_lost, notes)


def _other_trusted_tips(repo: Repo, policy: Policy, refs: Mapping[str, Ref]) -> dict[str, str]:
    if not policy.trusted_branches:
        return {}
    # In a clone anyone can move a local branch, so the remote's count if there are any.
    has_remote = not repo.is_bare and any(name.startswith(ORIGIN) for name in refs)
    prefix = ORIGIN if has_remote else HEADS
    branches = {name: ref.oid for name, ref in refs.items() if name.startswith(prefix) and not ref.points_to}
    return {name: tip for name, tip in branches.items() if policy.trusts(name.removeprefix(prefix))}


def _is_new(policy: Policy, refs: Mapping[str, Ref]) -> bool:
    """A repository with nothing but agents' branches has no default branch yet."""
    return all(
        name.startswith(HEADS) and policy.agent_branches.match(name.removeprefix(HEADS)) for name in refs
    )
