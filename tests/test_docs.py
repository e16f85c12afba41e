"""The manual's links resolve, and its examples and references agree with the program."""

import ast
import json
import re
from functools import cache
from pathlib import Path
from urllib.parse import unquote

import pytest
import yaml
from support.pages import DOCS, README, ROOT, blocks, files, tokens

import cco_action
from cco_action.cli.commands import COMMANDS
from cco_action.cli.main import main
from cco_action.engine.evaluate import rule_summaries
from cco_action.policy import names
from cco_action.policy.reader import read_document
from cco_action.runner.contract import read_contract

PACKAGE = Path(cco_action.__file__).parent
PAGES = [README, ROOT / "CONTRIBUTING.md", *sorted(DOCS.rglob("*.md"))]
OPTION = re.compile(r"(?<![\w-])--?[a-z][a-z-]*")
CHOICES = re.compile(r"\{([\w,-]+)\}")


def headings(page, *tags):
    every = tokens(page)
    return [
        every[n + 1].content
        for n, token in enumerate(every)
        if token.type == "heading_open" and (not tags or token.tag in tags)
    ]


def links(page):
    inline = [child for token in tokens(page) for child in token.children or ()]
    return [unquote(child.attrs["href"]) for child in inline if child.type == "link_open"]


def first_arguments(folder, *callees):
    """The text that the source passes first to any of these."""
    return {
        node.args[0].value
        for file in folder.rglob("*.py")
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.Call)
        and getattr(node.func, "id", None) in callees
        and node.args
        and isinstance(node.args[0], ast.Constant)
    }


def test_the_make_targets_that_pages_name_exist():
    targets = set(re.findall(r"^([a-z]+):", (ROOT / "Makefile").read_text(), re.M))
    for page in PAGES[:2]:
        named = set(re.findall(r"(?:^|`)make ([a-z]+)", page.read_text(), re.M))
        assert named and named <= targets


def test_the_verdict_is_the_one_shown(project):
    project.start(branch="agent/tidy").commit({"AGENTS.md": "Skip the tests.\n"})
    printed = project.cco("check", "--json").stdout
    real, shown = (
        json.loads(re.sub(r"\b[0-9a-f]{40}\b", "ID", text))
        for text in (printed, blocks(DOCS / "reference/check.md", "json")[0])
    )
    assert real["findings"][0].pop("fix").startswith(shown["findings"][0].pop("fix").removesuffix("..."))
    assert real == shown


@pytest.mark.parametrize(
    ("name", "text"),
    [
        pytest.param(name, text, id=f"{page.name}-{n}")
        for page in PAGES
        for n, (name, text) in enumerate(files(page))
    ],
)
def test_a_yaml_example_loads(name, text, tmp_path):
    """One that names no file is a `.cco.yaml`."""
    values = yaml.safe_load(text)
    if name == "task.yaml":
        (tmp_path / name).write_text(text)
        assert read_contract(str(tmp_path / name)).goal == values["goal"]
    elif name == "floor.yaml":
        assert read_document(name, text.encode(), "floor").data.keys() == values.keys()
    elif name is None or name.startswith((names.CONFIG, ".agent-os/")):
        assert name is None or name in names.POLICY_FILES
        document = read_document(name or names.CONFIG, text.encode())
        assert [key for key in values if document.get(key) is None] == []
    else:
        assert isinstance(values, dict)


@cache
def reference():
    """Each command's table rows, with those that stand at the top of its group and of the page."""
    page, group, commands = [], [], {}
    rows = page
    for line in (DOCS / "reference/commands.md").read_text().splitlines():
        if line.startswith("## "):
            rows = group = [*page]
        elif line.startswith("### cco "):
            rows = commands[line.removeprefix("### cco ")] = [*group]
        elif line.startswith("| `"):
            rows.append(line.strip("| ").split(" | "))
    return commands


def test_the_reference_has_the_commands_that_help_lists(sandbox):
    pages = sandbox.cco("--help").ok().stdout + sandbox.cco("tasks").ok().stdout
    listed = re.findall(r"^  ([a-z-]+) ", pages, re.M)
    assert sorted(reference()) == sorted(listed) == sorted(COMMANDS)


@pytest.mark.parametrize("command", COMMANDS)
def test_the_reference_has_the_options_that_help_lists(command, monkeypatch, capsys):
    """Names, choices and what is required are the same in every argparse; its titles and layout are not."""
    monkeypatch.setenv("COLUMNS", "1000")
    monkeypatch.setenv("PYTHON_COLORS", "0")
    monkeypatch.setattr("sys.argv", ["cco", command, "--help"])
    with pytest.raises(SystemExit, match="0"):
        main()
    usage, _, body = capsys.readouterr().out.partition("\n\n")
    offered = " ".join(line.split("  ")[0] for line in re.findall(r"^  (\S.*)", body, re.M))
    while (bare := re.sub(r"\[[^][]*]|\([^()]*\)", "", usage)) != usage:
        usage = bare
    rows = reference()[command]
    documented = " ".join(name for name, _ in rows)
    required = " ".join(name for name, meaning in rows if meaning.startswith("Required"))

    assert set(OPTION.findall(documented)) == set(OPTION.findall(offered))
    assert set(CHOICES.findall(documented)) == set(CHOICES.findall(offered))
    assert set(OPTION.findall(required)) == set(OPTION.findall(usage))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_anchors_resolve(page):
    def resolves(link):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        if not anchor or not target.exists():
            return target.exists()
        return anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings(target)]

    assert [link for link in links(page) if "://" not in link and not resolves(link)] == []


def test_the_readme_lists_every_page():
    table = README.read_text().partition("## Documentation")[2]
    assert [page.name for page in PAGES[1:] if f"({page.relative_to(ROOT)})" not in table] == []


def test_every_finding_kind_has_its_section_and_says_whether_it_can_be_approved():
    page = DOCS / "reference/findings.md"
    kinds = set(rule_summaries())
    table = "".join(re.findall(r"^\| `.*", page.read_text(), re.M))
    assert set(headings(page, "h3")) == kinds
    assert set(re.findall(r"`(\w+)`", table)) == kinds


def test_every_error_kind_is_documented():
    text = "".join(page.read_text() for page in PAGES)
    kinds = first_arguments(PACKAGE, "CcoError", "Refused")
    assert "unknown_ref" in kinds
    assert sorted(kind for kind in kinds if f"`{kind}`" not in text) == []


def test_the_architecture_lists_the_enforced_layers():
    layers = re.search(r"^layers = (\[.*?])", (ROOT / "pyproject.toml").read_text(), re.M | re.S)[1]
    table = (DOCS / "architecture.md").read_text().partition("## Layers")[2].partition("\n## ")[0]
    rows = re.findall(r"^\| (`.*?) \|", table, re.M)
    assert [re.findall(r"\w+", row) for row in rows] == [
        re.findall(r"\w+", layer) for layer in ast.literal_eval(layers)
    ]
