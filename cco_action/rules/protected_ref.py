"""protected_ref: an agent actor leaves trusted branches and tags alone."""

from cco_action.model.finding import Finding
from cco_action.policy.patterns import BUILT_IN

# Replace refs change what other tools show, and a remote-tracking ref could pass for the default branch.
_PEOPLE_ONLY = ("refs/tags/", "refs/replace/", "refs/remotes/")


def check(ref: str, is_trusted: bool) -> list[Finding]:
    if not is_trusted and not ref.startswith(_PEOPLE_ONLY):
        return []
    message = f"An agent may not create, update or delete {ref}."
    advice = "Push the work to an agent branch, such as agent/my-change, and ask a person to merge or tag it."
    return [Finding("protected_ref", None, ref, BUILT_IN, message, advice)]
