"""The agent learns the whole boundary from the prompt."""

import json

from cco_action.policy import names
from cco_action.policy.model import Policy
from cco_action.policy.reader import read_document
from cco_action.runner import prompt
from cco_action.runner.contract import Limits, typed_contract

FILES = {
    names.CONFIG: {
        "version": 2,
        "protected": ["src/keys.py"],
        "human_gated": ["src/billing.py", "src/rates.py"],
        "write_once": ["migrations/"],
        "append_only": ["CHANGES.md"],
        "limits": {"claude": {"allow": ["for-claude/"]}, "codex": {"allow": ["for-codex/"]}},
    },
    names.WRITE_POLICY: {"write_policy": {"immutable": ["data/raw/"], "controlled": ["known/"]}},
}


def test_each_list_stands_under_its_own_rule():
    policy = Policy({name: read_document(name, json.dumps(data).encode()) for name, data in FILES.items()})
    contract = typed_contract("Do it", ["src/", "src/rates.py"], ["src/old/"], [])
    text = prompt.build(Limits(policy, contract, None, agent="claude"), [])
    for rule, path in [
        ("protected", "src/keys.py"),
        ("protected", ".github/workflows/"),
        ("need a person's approval", "src/billing.py"),
        ("approval is given", "src/rates.py"),
        ("immutable", "data/raw/"),
        ("write-once", "migrations/"),
        ("append-only", "CHANGES.md"),
        ("also be within", "for-claude/"),
        ("also be within", "known/"),
        ("Never change", "src/old/"),
    ]:
        assert any(rule in part and path in part for part in text.split("\n\n")), (rule, path)
    assert "for-codex/" not in text
