"""A file that an agent reads in place of another is treated like the other."""

import pytest

from cco_action.policy.model import Policy
from cco_action.policy.reader import read_document


@pytest.mark.parametrize(
    ("config", "path", "treatment"),
    [
        ("", "AGENTS.override.md", "protected"),
        ("", "app/agents.override.md", "gated"),
        ("", "app/opencode.jsonc", "gated"),
        ("", "docs/override.md", "free"),
        ("protected: [app/AGENTS.md]", "app/AGENTS.override.md", "protected"),
        ("protected: ['{a,opencode.json}']", "opencode.jsonc", "protected"),
        ("protected: [my-opencode.json]", "my-opencode.jsonc", "free"),
        ("human_gated: ['!opencode.json']", "opencode.jsonc", "free"),
        ("human_gated: ['!opencode.jsonc']", "opencode.jsonc", "free"),
        ("human_gated: ['!opencode.jsonc']", "opencode.json", "gated"),
    ],
)
def test_a_stand_in(config, path, treatment):
    policy = Policy({".cco.yaml": read_document(".cco.yaml", config.encode())})
    assert bool(policy.protected.match(path)) == (treatment == "protected")
    assert bool(policy.protected.match(path) or policy.human_gated.match(path)) == (treatment != "free")
