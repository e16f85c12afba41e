"""One table for each rule on paths. Each refusal has an allowed neighbour."""

import pytest
from support import ROUTED, Link
from support.memory import found, judge


def table(*rows):
    """Each row is a path, its new content, and whether the rule refuses that."""
    return pytest.mark.parametrize(("path", "content", "refused"), rows)


def expect(kind, path, refused):
    return [(kind, path)] if refused else []


@table(
    ("AGENTS.md", "x", True),
    ("AGENTS.md", None, True),
    ("AGENTS.md.bak", "x", False),
    ("deploy/prod.sh", "x", True),
    ("DEPLOY./prod.sh", "x", True),
    ("deploy/README.md", "x", False),
    ("src/../README.md", "x", True),
    ("src/..x/README.md", "x", False),
    ("lib/.git/config", "x", True),
    ("lib/.github/config", "x", False),
)
def test_protected_path(path, content, refused):
    main = {".cco.yaml": 'protected: [deploy/, "!deploy/README.md"]'}
    assert found(judge({path: content}, main=main)) == expect("protected_path", path, refused)


@table(
    ("db/1.sql", "x", True),
    ("DB/1.SQL", "x", True),
    ("db/2.sql", "x", False),
    ("audit.log", "one\ntwo\nthree\n", False),
    ("audit.log", "zero\none\ntwo\n", False),
    ("audit.log", "one\r\ntwo\r\n", False),
    ("audit.log", "two\none\n", True),
    ("audit.log", "one\n", True),
    ("audit.log", None, True),
    ("audit.log", Link("README.md"), True),
)
def test_immutable_path(path, content, refused):
    policy = "write_once: [db/]\nappend_only: [audit.log]"
    main = {".cco.yaml": policy, "db/1.sql": "create", "audit.log": "one\ntwo\n"}
    assert found(judge({path: content}, main=main)) == expect("immutable_path", path, refused)


@table(
    ("src/up", Link("../README.md"), False),
    ("src/up", Link("../../README.md"), True),
    ("src/up", Link("..\\..\\README.md"), True),
    ("abs", Link("/etc"), True),
    ("abs", Link("C:/Users"), True),
    ("config", Link(".git/config"), True),
    ("config", Link(".gitignore"), False),
)
def test_unsafe_symlink(path, content, refused):
    assert found(judge({path: content})) == expect("unsafe_symlink", path, refused)


@table(("CLAUDE.md", "x", True), ("CLAUDE.txt", "x", False), ("a/key.pem", "x", True), ("a/pem", "x", False))
def test_human_gate_required(path, content, refused):
    verdict = judge({path: content}, main={".cco.yaml": 'human_gated: ["*.pem"]'})
    assert found(verdict) == expect("human_gate_required", path, refused)


@table(("src/a.py", "x", False), ("tools/a.py", "x", True), ("README.md", None, True))
def test_unclassified_path(path, content, refused):
    main = {".agent-os/write-policy.yaml": "write_policy: {controlled: [src/**]}"}
    assert found(judge({path: content}, main=main)) == expect("unclassified_path", path, refused)


@pytest.mark.parametrize(
    ("path", "kind"),
    [
        ("src/pay/card.py", None),
        ("src/pay/keys.py", "forbidden_path"),
        ("src/price.py", "outside_allowed"),
        ("docs/pay.md", "route_output_denied"),
    ],
)
def test_the_limits_of_a_task(path, kind):
    assert found(judge({path: "x"}, main=ROUTED, branch="agent/T6")) == expect(kind, path, kind)
