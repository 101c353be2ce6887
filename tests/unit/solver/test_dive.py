"""The dive's batch sizes and backtracking, on a state whose LP values are given."""

from unittest.mock import Mock

import pytest

from rota_assets.solver.optimization.budget import Budget
from rota_assets.solver.optimization.dive import Child, run_dive


@pytest.mark.parametrize(
    ("effort", "up_value", "down_value", "expected_batch_sizes", "is_up_expected"),
    [
        pytest.param(1000, 0, 0, [9], True, id="accepts-a-cheap-batch"),
        pytest.param(1000, 2, 1, [9, 3, 1, 1], False, id="shrinks-then-rounds-down"),
        pytest.param(1000, 2, 2, [9, 3, 1, 1], True, id="prefers-up-on-a-tie"),
        pytest.param(2, 2, 1, [9, 45], True, id="stops-backtracking-near-the-limit"),
    ],
)
def test_dive_step(effort, up_value, down_value, expected_batch_sizes, is_up_expected):
    budget, batch_sizes = Budget(effort), []

    def solve_child(variables, *, round_up):
        budget.allocate_share(1).charge_time(1)  # the dive must see the time of a child budget
        batch_sizes.append(len(variables))
        return Child(up_value if round_up else down_value, round_up)

    state = Mock(select_variables=lambda: list(range(90)), compute_value_limit=lambda: 0.5, solve_child=solve_child)
    state.accept_child.return_value = False
    run_dive(state, budget)
    assert (batch_sizes, state.accept_child.call_args.args[0].node) == (expected_batch_sizes, is_up_expected)
