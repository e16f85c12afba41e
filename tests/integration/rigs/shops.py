"""One small project, written for each test runner. A `Shop` says what is in it, in no language."""

import json
import shutil
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from .machine import CHECKOUT, tool


@dataclass(frozen=True)
class Check:
    name: str
    call: str
    expected: int
    is_skipped: bool = False

    @property
    def function(self):
        return self.call.partition("(")[0]


DUE = Check("due", "due(10)", 90)
CAPPED = Check("capped", "due(80)", 50)
LEGACY = Check("legacy", "legacy()", 1)


@dataclass(frozen=True)
class Shop:
    over_half: str = "cap"  # what `due` does with a discount over 50: cap, allow, crash or exit
    legacy: str | None = "legacy"  # the name of a second function
    comparison: str = "!="  # in the loop of `digits`, which with this one never ends for a negative number
    deselects_capped: bool = False
    tests: dict = field(default_factory=lambda: {"cart": [CAPPED, DUE], "old": [LEGACY]})


class Project:
    """Writes a shop's files."""

    report = None

    def prepare(self, repo, shared):
        """Installs what the command needs. `shared` is a folder that lasts for all tests."""

    def files(self, shop):
        tests = {}
        for name, checks in shop.tests.items():
            tests |= self.test_file(name, checks, shop)
        return {**self.source(shop), **self.settings(shop.deselects_capped), **tests}


class Pytest(Project):
    command = "env PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 python -m pytest -q"

    def source(self, shop):
        over_half = {
            "cap": "percent = 50",
            "allow": "pass",
            "crash": "raise ValueError",
            "exit": "os._exit(0)",
        }
        text = f"""\
import os

def due(percent):
    if percent > 50:
        {over_half[shop.over_half]}
    return 100 - percent

def digits(n):
    while n {shop.comparison} 0:
        n >>= 1
    return 1
"""
        return {"shop.py": text + (f"\ndef {shop.legacy}():\n    return 1\n" if shop.legacy else "")}

    def settings(self, deselects):
        options = "-x -k 'not capped'" if deselects else "-x"
        return {"pyproject.toml": f'[tool.pytest.ini_options]\naddopts = "{options}"\n'}

    def test_file(self, name, checks, shop):
        text = f"import pytest\nfrom shop import {functions_in(checks)}\n"
        for check in checks:
            text += "\n@pytest.mark.skip" * check.is_skipped
            text += f"\ndef test_{check.name}():\n    assert {check.call} == {check.expected}\n"
        return {f"tests/test_{name}.py": text}


class JavaScript(Project):
    command = "npm test"
    header = "import assert from 'node:assert'\n"
    assertion = "assert.strictEqual({call}, {expected})"
    extension = "mjs"

    def prepare(self, repo, shared):
        installed = tool("javascript-runners/node_modules").resolve()
        if subprocess.run(["cp", "-al", installed, repo.path], capture_output=True).returncode:
            shutil.copytree(installed, repo.path / "node_modules", symlinks=True, dirs_exist_ok=True)

    def functions(self, shop):
        over_half = {
            "cap": "percent = 50",
            "allow": "{}",
            "crash": "throw new Error()",
            "exit": "process.reallyExit(0)",
        }
        step = f"while (n {shop.comparison} 0) n >>= 1"
        functions = {
            "due": f"(percent) {{\n  if (percent > 50) {over_half[shop.over_half]}\n  return 100 - percent\n}}\n",
            "digits": f"(n) {{\n  {step}\n  return 1\n}}\n",
        }
        return functions | ({shop.legacy: "() {\n  return 1\n}\n"} if shop.legacy else {})

    def source(self, shop):
        return {
            "src/shop.mjs": "".join(
                f"export function {name}{rest}" for name, rest in self.functions(shop).items()
            )
        }

    def imports(self, checks):
        return f"import {{ {functions_in(checks)} }} from '../src/shop.mjs'\n"

    def test_file(self, name, checks, shop):
        text = f"{self.header}{self.imports(checks)}describe('shop', () => {{\n"
        for check in checks:
            assertion = self.assertion.format(**vars(check))
            text += f"  it{'.skip' * check.is_skipped}('{check.name}', () => {{\n    {assertion}\n  }})\n"
        return {f"test/{name}.test.{self.extension}": text + "})\n"}

    def manifest(self, script, **more):
        return {"package.json": json.dumps({"scripts": {"test": script}, **more})}


class Jest(JavaScript):
    header = ""
    assertion = "expect({call}).toBe({expected})"
    extension = "js"

    def source(self, shop):
        functions = self.functions(shop)
        text = "".join(f"function {name}{rest}" for name, rest in functions.items())
        # jest gives its tests a copy of `process`, whose `exit` is still the real one.
        return {
            "src/shop.js": text.replace("reallyExit", "exit")
            + f"module.exports = {{ {', '.join(functions)} }}\n"
        }

    def imports(self, checks):
        return f"const {{ {functions_in(checks)} }} = require('../src/shop')\n"

    def settings(self, deselects):
        return self.manifest(
            "jest -i", jest={"bail": 1, "transform": {}, "testPathIgnorePatterns": ["cart"] * deselects}
        )


class Vitest(JavaScript):
    header = "import { describe, expect, it } from 'vitest'\n"
    assertion = Jest.assertion

    def settings(self, deselects):
        config = {"test": {"bail": 1, **({"testNamePattern": "due|legacy"} if deselects else {})}}
        return {**self.manifest("vitest"), "vitest.config.mjs": f"export default {json.dumps(config)}\n"}


class Mocha(JavaScript):
    def settings(self, deselects):
        config = {"bail": True, **({"grep": "capped", "invert": True} if deselects else {})}
        return {**self.manifest("mocha --reporter dot"), ".mocharc.json": json.dumps(config)}


class Node(JavaScript):
    header = JavaScript.header + "import { describe, it } from 'node:test'\n"

    def prepare(self, repo, shared):
        pass

    def settings(self, deselects):
        return self.manifest("node --test test/old*.mjs" if deselects else "node --test test/*.mjs")


class Go(Project):
    command = "go test -failfast ./..."

    def prepare(self, repo, shared):
        repo.sandbox.env["PATH"] += f":{tool('go-nocgo/bin').resolve()}"
        repo.sandbox.env["GOCACHE"] = str(shared / "go")
        repo.run("go", "test", "./...")  # so that Go's own library is compiled only once

    def source(self, shop):
        over_half = {
            "cap": "percent = 50",
            "allow": "",
            "crash": 'panic("too much")',
            "exit": "syscall.Exit(0)",
        }
        text = f"""\
package shop

import "syscall"

var _ = syscall.Exit

func due(percent int) int {{
    if percent > 50 {{ {over_half[shop.over_half]} }}
    return 100 - percent
}}

func digits(n int) int {{
    for n {shop.comparison} 0 {{ n >>= 1 }}
    return 1
}}
"""
        return {
            "shop/shop.go": text + (f"\nfunc {shop.legacy}() int {{ return 1 }}\n" if shop.legacy else "")
        }

    def settings(self, deselects):
        return {"go.mod": "module shop.test/shop\n\ngo 1.21\n"}

    def test_file(self, name, checks, shop):
        text = "//go:build slow\n\n" if shop.deselects_capped and CAPPED in checks else ""
        text += 'package shop\n\nimport "testing"\n'
        for check in checks:
            text += f"\nfunc Test_{check.name}(t *testing.T) {{\n" + "\tt.Skip()\n" * check.is_skipped
            text += f'\tif got := {check.call}; got != {check.expected} {{\n\t\tt.Errorf("got %d", got)\n\t}}\n}}\n'
        return {f"shop/{name}_test.go": text}


class Cargo(Project):
    """The cart's tests are inline, and the others are in tests/."""

    command = "cargo test -q"

    def prepare(self, repo, shared):
        """The toolchain itself, since rustup would look for it in HOME."""
        programs = CHECKOUT / ".tools/rust/bin"
        if not programs.exists():
            rustc = shutil.which("rustc") or Path.home() / ".cargo/bin/rustc"
            programs = Path(subprocess.check_output([rustc, "--print", "sysroot"], text=True).strip(), "bin")
        repo.sandbox.env["PATH"] += f":{programs.resolve()}"

    def source(self, shop):
        over_half = {"cap": "return 50;", "allow": "", "crash": "panic!();", "exit": "std::process::exit(0);"}
        text = f"""\
pub fn due(percent: i32) -> i32 {{
    if percent > 50 {{ {over_half[shop.over_half]} }}
    100 - percent
}}

pub fn digits(mut n: i32) -> i32 {{
    while n {shop.comparison} 0 {{ n >>= 1; }}
    1
}}
"""
        return {"src/lib.rs": text + (f"\npub fn {shop.legacy}() -> i32 {{ 1 }}\n" if shop.legacy else "")}

    def settings(self, deselects):
        package = '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n'
        return {"Cargo.toml": package + "\n[lib]\ndoctest = false\n" + "test = false\n" * deselects}

    def test_file(self, name, checks, shop):
        text = ""
        for check in checks:
            text += "\n#[test]\n" + "#[ignore]\n" * check.is_skipped
            text += f"fn test_{check.name}() {{\n    assert_eq!({check.call}, {check.expected});\n}}\n"
        if name != "cart":
            return {f"tests/{name}.rs": f"use shop::{{{functions_in(checks)}}};\n{text}"}
        return {
            "src/lib.rs": self.source(shop)["src/lib.rs"]
            + f"\n#[cfg(test)]\nmod tests {{\nuse super::*;\n{text}}}\n"
        }


class JUnitOnly(Pytest):
    """A runner of the project's own, of which cco knows only the XML that it writes."""

    command = "python run_checks.py"
    report = "out/*.xml"
    RUNNER = """\
import pathlib, runpy, sys, types

sys.modules["pytest"] = types.SimpleNamespace(mark=types.SimpleNamespace(skip=lambda test: None))
cases = []
for path in sorted(pathlib.Path("tests").glob("test_*.py")):
    try:
        tests = runpy.run_path(path)
    except ImportError:
        cases.append(f'<testcase classname="tests.{path.stem}" name="loading"><error message="cannot import"/></testcase>')
        continue
    for name, test in tests.items():
        if name.startswith("test_") and name not in LEFT_OUT:
            try:
                result = (test() or "") if test else "<skipped/>"
            except Exception as error:
                result = f'<failure message="{type(error).__name__}"/>'
            cases.append(f'<testcase classname="tests.{path.stem}" name="{name}">{result}</testcase>')
report = f"<testsuite>{''.join(cases)}</testsuite>"
pathlib.Path("out").mkdir(exist_ok=True)
pathlib.Path("out/report.xml").write_text(report)
sys.exit("<failure" in report or "<error" in report)
"""

    def settings(self, deselects):
        return {"run_checks.py": self.RUNNER.replace("LEFT_OUT", repr(["test_capped"] * deselects))}


def functions_in(checks):
    return ", ".join(sorted({check.function for check in checks}))


PROJECTS = [Pytest(), Jest(), Vitest(), Mocha(), Node(), Go(), Cargo(), JUnitOnly()]
