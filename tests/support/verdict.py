"""Reads what cco decided, from its JSON or from its text."""

import json
import re
from functools import cache
from importlib.resources import files

from jsonschema.validators import validator_for

from cco_action.engine.evaluate import rule_summaries

EXIT_CODES = {"pass": 0, "warn": 0, "skipped": 0, "fail": 1, "error": 2}

KINDS = tuple(rule_summaries())


@cache
def verdict_validator():
    schema = json.loads(files("cco_action.policy").joinpath("schemas/verdict.json").read_text())
    return validator_for(schema)(schema)


class Verdict(dict):
    @classmethod
    def parse(cls, text, result):
        """Every verdict that a test reads must fit the shipped schema and the exit code."""
        assert text.strip(), result.output
        verdict = cls(json.loads(text))
        verdict.result = result
        verdict_validator().validate(verdict)
        assert result.code == EXIT_CODES[verdict["verdict"]], result.output
        return verdict

    @property
    def found(self):
        return {(finding["kind"], finding["path"]) for finding in self["findings"]}

    @property
    def finding(self):
        assert len(self["findings"]) == 1, self
        return self["findings"][0]

    def expect(self, *findings, verdict=None):
        """Assert exactly these (kind, path) pairs."""
        verdict = verdict or ("fail" if findings else "pass")
        assert (self["verdict"], self.found) == (verdict, set(findings)), json.dumps(self, indent=1)
        assert len(self["findings"]) == len(findings), self
        return self

    def expect_error(self, *words):
        """Assert that cco could not judge, and that its message holds these words."""
        assert self["verdict"] == "error", json.dumps(self, indent=1)
        for word in words:
            assert word.lower() in self["error"]["message"].lower()
        return self


def assert_shows(result, *findings, refused=None):
    """Assert that a hook printed these findings, each on a line with its path, and no other kind."""
    assert (result.code != 0) == (bool(findings) if refused is None else refused), result.output
    shown = {kind for kind in KINDS if re.search(rf"\b{kind}\b", result.output)}
    assert shown == {kind for kind, _ in findings}, result.output
    for kind, path in findings:
        name = path if path and path.isprintable() else ""
        assert any(kind in line and name in line for line in result.output.splitlines()), result.output
