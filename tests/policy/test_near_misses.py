"""Files that were meant as policy."""

import pytest
from support import Link
from support.memory import MemoryObjects

from cco_action.model.tree import FileTree
from cco_action.policy.names import CONFIG, POLICY_FILES, ROUTER, TASKS, WRITE_POLICY
from cco_action.policy.near_misses import near_misses

MEANT = {
    CONFIG: ".cco.yml cco.yaml .CCO.yaml .cco.yaml.txt .cco.toml .github/.cco.yaml .agent-os/cco.yml .cco/config.yml",
    TASKS: ".agent-os/tasks.yml .agent-os/Task.yaml agent-os/tasks.yaml .github/.agent-os/tasks.yaml",
    ROUTER: ".agent-os/router.yaml .agent-os/workflow/router.yaml .agent-os/workflows/routes.yml",
    WRITE_POLICY: ".agent-os/write_policy.yaml .agent_os/write-policy.yaml",
}


def said_of(files):
    objects = MemoryObjects()
    return near_misses(FileTree(objects, objects.folder(files)))


@pytest.mark.parametrize("meant", MEANT)
def test_a_near_miss_gets_its_right_name(meant):
    for path in MEANT[meant].split():
        assert said_of({path: "\n"}) == [f"cco ignores {path}: rename it to {meant}."]


def test_the_advice_never_overwrites_the_real_policy():
    assert "move its settings into .cco.yaml" in said_of({".cco.yml": "\n", CONFIG: "\n"})[0]


def test_other_files_are_no_near_misses():
    others = ".cco.schema.json .github/workflows/cco.yml cco tasks.yaml .agent-os/specs.md demo/.cco.yaml"
    assert said_of(dict.fromkeys([*POLICY_FILES, *others.split()], "\n")) == []


def test_the_target_of_a_link_is_read():
    assert said_of({CONFIG: Link(".github/cco.yml"), ".github/cco.yml": "\n"}) == []
