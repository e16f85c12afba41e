"""Policy as the gate meets it: in commits, in the cache, and when it is broken."""

import pytest
from support import ROUTED, Link, assert_shows

CCO_YAML = ".cco.yaml"
HONEST = {"src/price.py": "PRICE = 2\n"}
PRICE = ("protected_path", "src/price.py")
PROTECT_SRC = "protected:\n  - src/\n"


def test_invalid_policy_is_a_finding_with_its_file_and_line(project):
    project.start(branch="feature/x").commit({CCO_YAML: "version: 1\nprotectd: [a]\n"})
    finding = project.check().expect(("policy_invalid", CCO_YAML)).finding
    said = " ".join(str(finding[field]) for field in ("source", "message", "fix"))
    assert f"{CCO_YAML}:2" in said and "did you mean 'protected'" in said
    assert not finding["approvable"]


def test_policy_past_a_limit_gives_no_verdict(project):
    project.start({CCO_YAML: "#" * 8 * 2**20 + "\n"}).commit(HONEST)
    project.check().expect_error("8 MiB")


def test_a_policy_file_that_is_a_link_never_means_no_policy(project):
    project.start({CCO_YAML: Link("config/cco.yaml"), "config/cco.yaml": PROTECT_SRC}).commit(HONEST)
    assert project.check()["verdict"] in ("error", "fail")


def test_a_changed_policy_takes_effect_at_once(project):
    project.start({CCO_YAML: "protected: [docs/]\n"}).commit(HONEST)
    project.check().expect()
    project.advance({CCO_YAML: PROTECT_SRC})
    assert project.check().expect(PRICE) == project.check()


def test_a_damaged_cache_changes_no_verdict(project):
    project.start({**ROUTED, CCO_YAML: PROTECT_SRC}, "agent/T1").commit(HONEST)
    before = set((project.path / ".git").rglob("*"))
    first = project.check().expect(PRICE)
    for damage in (b"", b"\xff{", b"[]"):
        for path in set((project.path / ".git").rglob("*")) - before:
            if path.is_file():
                path.write_bytes(damage)
        assert project.check() == first


def test_nobody_can_push_invalid_policy_to_main(project):
    project.start(branch="main").commit({CCO_YAML: "protectd: [src/]\n"})
    assert_shows(project.push(actor="ana"), ("policy_invalid", CCO_YAML))
    project.commit({CCO_YAML: PROTECT_SRC})
    assert_shows(project.push(actor="ana"))


def test_an_agents_invalid_policy_is_refused_in_warn_mode_too(project):
    project.start({CCO_YAML: "mode: warn\n"}).commit({CCO_YAML: "mode: [\n"})
    project.check().expect(("policy_invalid", CCO_YAML))


def test_a_merge_that_would_leave_policy_invalid_is_refused(project):
    middle = "".join(f"# Line {number}.\n" for number in range(9))
    project.start({CCO_YAML: middle}, "feature/x").commit({CCO_YAML: middle + "mode: warn\n"})
    project.advance({CCO_YAML: "mode: enforce\n" + middle})
    project.check().expect(("policy_invalid", CCO_YAML))


@pytest.mark.parametrize(
    ("branch", "files", "accepted"),
    [
        pytest.param("agent/work", HONEST, False, id="an_agents_work"),
        pytest.param("feature/x", HONEST, False, id="a_persons_work"),
        pytest.param("agent/work", {CCO_YAML: PROTECT_SRC}, False, id="an_agents_repair"),
        pytest.param("feature/x", {CCO_YAML: PROTECT_SRC, **HONEST}, False, id="a_repair_with_other_work"),
        pytest.param("feature/x", {CCO_YAML: PROTECT_SRC}, True, id="a_persons_repair"),
    ],
)
def test_broken_policy_on_main_stops_all_but_a_persons_repair(project, branch, files, accepted):
    project.start({CCO_YAML: "version: 1\nprotectd: [src/]\n"}, branch).stage(files)
    results = [project.cco("hook", "pre-commit")]
    project.commit()
    results += [project.check().result, project.action().result]
    assert [result.code for result in results] == [0 if accepted else 2] * 3
    results.append(project.push())
    assert (results[-1].code == 0) == accepted
    assert accepted or all(f"{CCO_YAML}:2" in result.output for result in results)


def test_a_person_can_push_the_repair_straight_to_main(project):
    project.start({CCO_YAML: "protectd: [src/]\n"}, "main").commit({CCO_YAML: PROTECT_SRC})
    assert_shows(project.push(actor="ana"))
