"""What any program may report of its cost."""

import pytest

from cco_action.runner.agents.base import AgentProgram


@pytest.mark.parametrize(
    ("lines", "cost"),
    [
        (["noise", '{"total_cost_usd": 0.25}'], 0.25),
        (['{"total_cost_usd": 0}'], 0),
        (['{"total_cost_usd": 0.25}', "noise"], None),
        (['{"total_cost_usd": -1}'], None),
        (['{"total_cost_usd": true}'], None),
        (['{"total_cost_usd": "1"}'], None),
        (['{"total_cost_usd": NaN}'], None),
        ([], None),
    ],
)
def test_the_cost_is_a_price_on_the_last_line(lines, cost):
    assert AgentProgram(["agent"]).report(lines).cost_usd == cost
