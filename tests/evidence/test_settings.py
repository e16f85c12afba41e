"""Whether the settings that a run pinned ask for as much as the default branch's."""

import pytest

from cco_action.evidence.settings import looser_settings

REQUIRED = {
    "phases": ["plan", "execute"],
    "stages": {"orchestrator": ["boss", "chief"]},
    "effects": {"strictness": "warn"},
    "postflight": {"required": True, "governance_root": "../gov"},
}


@pytest.mark.parametrize(
    ("pin", "looser", "enough"),
    [
        ("phases", ["execute"], ["plan", "review", "execute"]),
        ("phases", ["execute", "plan"], ["plan", "execute"]),
        ("stages", {}, {"orchestrator": ["boss"], "branch_builder": ["branch-builder"]}),
        ("stages", {"orchestrator": ["boss", "sh"]}, {"orchestrator": ["chief", "boss"]}),
        ("effects", {"strictness": "observe"}, {"strictness": "enforce"}),
        ("effects", {"strictness": "off"}, {"strictness": "warn", "note": "New"}),
        (
            "effects",
            {"strictness": "enforce", "required_for": []},
            {"strictness": "warn", "required_for": ["declared_outputs"]},
        ),
        ("postflight", {"required": False, "governance_root": "../gov"}, REQUIRED["postflight"]),
        ("postflight", {"required": True, "governance_root": "/tmp"}, REQUIRED["postflight"]),
    ],
)
def test_a_run_may_ask_for_more_but_not_for_less(pin, looser, enough):
    assert [each.pin for each in looser_settings(REQUIRED | {pin: looser}, REQUIRED)] == [pin]
    assert looser_settings(REQUIRED | {pin: enough}, REQUIRED) == []


def test_settings_that_the_default_branch_has_dropped_outdate_nothing():
    nothing = {"phases": ["execute"], "stages": {}, "effects": {"strictness": "off"}}
    assert looser_settings(REQUIRED, nothing | {"postflight": {"required": False}}) == []


@pytest.mark.parametrize("value", [None, 1, "x", [], [[]], {"strictness": "lax"}])
def test_pins_of_another_shape_are_not_enough(value):
    assert len(looser_settings(dict.fromkeys(REQUIRED, value), REQUIRED)) == len(REQUIRED)
