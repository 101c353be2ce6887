"""In a build, CP-SAT may overrun the effort in place of a retry, if its search is the last step of a proof."""

from unittest.mock import Mock

from rota_assets.families.registry import load_family
from rota_assets.pipeline.jobs.solve import solve_with_retry
from rota_assets.solver.optimization import search
from rota_assets.solver.optimization.dual_bound import DualBound
from rota_assets.solver.optimization.root_node import solve_root_node
from rota_assets.solver.solve import solve

FAMILY = load_family("weekly-rota")
TASK = FAMILY.generate_task(FAMILY.parse_knobs({"preset": "easy"}), "train", 0)


def patch_root_node(monkeypatch, spent_seconds):
    """Make each root node spend `spent_seconds` and find a roster, but prove no bound. Return its mock."""

    def solve_without_bound(program, objective, budget):
        incumbent, _ = solve_root_node(program, objective, budget)
        budget.charge_time(spent_seconds - budget.spent)
        return incumbent, DualBound(program, objective, {})

    monkeypatch.setattr(search, "solve_root_node", root_node := Mock(wraps=solve_without_bound))
    return root_node


def test_overrun_repeats_no_work(monkeypatch):
    expected, try_count = solve_with_retry(TASK, 10)
    assert (expected.status, expected.solver["max_deterministic_time"], try_count) == ("OPTIMAL", 10, 1)

    root_node = patch_root_node(monkeypatch, spent_seconds=10)
    record, try_count = solve_with_retry(TASK, 10)
    assert (record.status, record.baseline_status, try_count) == ("OPTIMAL", "OPTIMAL", 2)
    assert (record.objective_value, record.baseline_cost) == (expected.objective_value, expected.baseline_cost)
    assert (record.solver["max_deterministic_time"], root_node.call_count) == (50, 2)  # one call for each roster

    record = solve(TASK, 10)
    assert (record.status, record.solver["max_deterministic_time"]) == ("FEASIBLE", 10)


def test_spent_overrun_gets_no_retry(monkeypatch):
    root_node = patch_root_node(monkeypatch, spent_seconds=50)
    record, try_count = solve_with_retry(TASK, 10)
    assert (record.status, try_count, root_node.call_count) == ("FEASIBLE", 2, 2)
