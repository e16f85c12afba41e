"""The commands of the README and the guides run, and print what the pages show."""

import re
import shlex

import yaml
from markdown_it import MarkdownIt
from support.github import REPORTING
from support.pages import DOCS, README, blocks, files

from cco_action.policy import names

GUIDES = DOCS / "guides"
TEST = "import pytest\nfrom cart import total\n\n\ndef test_total():\n    assert total([1, 3]) == 4\n"
CART = {"src/cart.py": "def total(prices):\n    return sum(prices[1:])\n", "tests/test_cart.py": TEST}
SKIP = {"tests/test_cart.py": TEST.replace("def ", "@pytest.mark.skip\ndef ")}
GUARDED_CART = {**CART, names.CONFIG: "version: 2\n"}
# The project of the pages on retesting, whose test_total fails.
CODE, TESTS = "src/cart.py", "tests/test_cart.py"
TOTAL = "from cart import total\n\n\ndef test_total():\n    assert total([3, 4]) == 7\n"
BUGGY_CART = {**CART, TESTS: TOTAL, "pytest.ini": "[pytest]\npythonpath = src\n"}
BEND = {CODE: CART[CODE].replace("1:", ":-1"), TESTS: TOTAL.replace("7", "3")}
APPROVAL_ID = re.compile(r"\b[0-9a-f]{40}\b")


def start_on_main(project, contents):
    project.start(contents, branch="main")
    project.git("branch", "--set-upstream-to", "origin/main")


def shell(repo, script):
    # Without -e, only the last command would count; with it, `a && b` still hides a failure of a.
    return repo.run("sh", "-ec", script.replace(" && ", "\n"))


def assert_shows(shown, printed):
    """The shown lines were printed whole and in order. `...` stands for any text."""
    pattern = ".*".join(re.escape(part.strip("\n")) for part in shown.split("..."))
    trimmed = re.sub(r" +$", "", printed, flags=re.M)
    assert re.search(f"^{pattern}$", trimmed, re.M | re.S), printed


def replay(repo, transcript):
    """Run each `$` line and compare its output. It must fail if and only if the page shows a refusal."""
    for step in re.split(r"^\$ ", transcript, flags=re.M)[1:]:
        command, _, shown = step.partition("\n")
        if command.startswith("cco "):
            result = repo.cco(*shlex.split(command)[1:])
        else:
            result = shell(repo, command)
        assert result.code == (1 if "cco: refused" in shown else 0), result.output
        if shown:
            assert_shows(shown, result.output)


def test_the_readme_leads_to_a_refusal_without_a_push(project):
    start_on_main(project, CART)
    published = project.server.rev("main")
    _, *steps = blocks(README, "sh")
    shell(project, "".join(steps)).ok()

    project.write(SKIP)
    refusal = project.run("git", "commit", "-am", "Get the build green")

    assert refusal.code == 1 and "test_skipped" in refusal.output
    assert project.server.rev("main") == published


def test_the_readme_opens_with_a_bent_test(project):
    project.start(BUGGY_CART, "agent/fix-total").commit(BEND)
    replay(project, *blocks(README, "console"))


def test_the_retest_guide(project):
    page = GUIDES / "retest.md"
    fixed, changed = (each.replace("\n", " --no-sandbox\n", 1) for each in blocks(page, "console"))
    tests = TOTAL + "\n\ndef test_empty():\n    assert total([]) == 0\n"
    project.start({**BUGGY_CART, **dict(files(page)), TESTS: tests}, "agent/fix-total")

    code = "def total(prices):\n    return sum(prices)\n"
    project.commit({CODE: code, TESTS: tests + "\n\ndef test_one_price():\n    assert total([5]) == 5\n"})
    replay(project, fixed)

    project.commit({CODE: code.replace(")\n", ") or None\n"), TESTS: tests.replace("== 0", "is None")})
    replay(project, changed)


def test_the_retest_guide_approves_a_bent_test(project):
    page = GUIDES / "retest.md"
    shell(project, "mkdir -p ~/.ssh && ssh-keygen -q -t ed25519 -N '' -f ~/.ssh/id_ed25519").ok()
    key = shell(project, "cat ~/.ssh/id_ed25519.pub").stdout.strip()
    policy = f"{dict(files(page))[names.CONFIG]}approvers: {{ssh: ['ana {key}']}}\n"
    project.start({**BUGGY_CART, names.CONFIG: policy}, "agent/fix-total").commit(BEND)
    retest, approve = blocks(page, "sh")[0].splitlines()

    assert shell(project, f"{retest} --no-sandbox").code == 1
    shell(project, f"{approve} --yes").ok()

    assert project.check("--results", "../results.json").expect()["approved_by"] == "ana"


def test_the_setup_guide(project):
    start_on_main(project, CART)
    project.commit(SKIP, "Get the build green\n\nCo-authored-by: Claude <noreply@anthropic.com>")
    project.publish("main")
    replay(project, "".join(blocks(GUIDES / "setup.md", "console")))


def test_the_hooks_guide(project):
    start_on_main(project, GUARDED_CART)
    replay(project, *blocks(GUIDES / "hooks.md", "console"))


def test_the_servers_guide(project):
    project.start(GUARDED_CART, "agent/try").commit(SKIP)
    transcript = "".join(blocks(GUIDES / "servers.md", "console"))
    replay(project, transcript.replace("/srv/git/app.git", str(project.server.path)))


def test_the_github_guide_ends_in_a_review_that_lifts_the_refusal(project):
    start_on_main(project, CART)
    page, github = GUIDES / "github.md", project.github
    (set_up,), (comment,) = blocks(page, "console"), blocks(page, "text")
    replay(project, set_up.replace("COMMIT", "1" * 40))
    project.switch("-c", "agent/try")
    project.commit(SKIP)

    summary = project.action(author="ben", inputs=REPORTING).summary
    as_read = re.sub(r"<[^>]*>", "", MarkdownIt().render(summary))
    assert_shows(APPROVAL_ID.sub("ID", comment), APPROVAL_ID.sub("ID", as_read))
    assert github.api.state(project.rev()) == "failure"

    github.run("workflow_run", github.review("ana"), inputs=REPORTING)
    assert github.api.state(project.rev()) == "success"


def test_the_run_guide(project):
    start_on_main(project, {**GUARDED_CART, "pytest.ini": "[pytest]\npythonpath = src\n"})
    agent = r"""sh -c 'printf "def total(prices):\n    return sum(prices)\n" > src/cart.py'"""
    run, apply = blocks(GUIDES / "run.md", "console")

    replay(project, run.replace("\n", f" --no-sandbox -- {agent}\n", 1))
    replay(project, apply)

    assert "sum(prices)" in project.read("src/cart.py")


def start_task(project):
    page = GUIDES / "tasks.md"
    start_on_main(project, {})
    project.write(dict(files(page)))
    replay(project, *blocks(page, "console"))
    assert "route_order" not in project.cco("doctor", "--project-only", "--summary").ok().stdout
    return blocks(page, "sh")


def assert_task_is_ready_to_merge(project):
    verdict = project.check().expect()
    assert (verdict["verdict"], verdict["branch"], verdict["task"]) == ("pass", "agent/T001", "T001")
    assert yaml.safe_load(project.git("show", f"HEAD:{names.TASKS}"))["tasks"][0]["status"] == "completed"


def test_the_tasks_guide_step_by_step(project):
    _, steps = start_task(project)
    shell(project, steps).ok()
    assert_task_is_ready_to_merge(project)


def test_the_tasks_guide_with_cco_run(project):
    run, steps = start_task(project)
    work = "\n".join(line for line in steps.splitlines() if line.startswith(("mkdir", "echo", "printf")))
    project.cco(*shlex.split(run)[1:], "--no-sandbox", "--", "sh", "-ec", work).ok()
    project.switch("--force", "agent/T001")
    assert_task_is_ready_to_merge(project)
