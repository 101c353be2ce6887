"""The solver and the textbook model prove the same values, on tasks more irregular than any family generates."""

import random

import pytest

from benchmarks.peers import solve_with_peer
from benchmarks.solving import get_proven_measures
from rota_assets.solver.formulation import windows
from rota_assets.solver.optimization import search
from rota_assets.solver.solve import solve
from rota_assets.textbook.confirmation import CONFIRMED, iter_verdicts
from rota_assets.textbook.highs import minimize_with_highs
from rota_assets.world.task import TaskKind
from tests.support.evaluators import EVALUATOR_FACTORIES
from tests.support.irregular_tasks import generate_irregular_task
from tests.support.random_tasks import RULE_KINDS, generate_task_of_kind


def assert_record_agrees(task, record):
    """Assert that the textbook model proves what `record` does, or else that its optimum lies within the bounds."""
    expected = solve_with_peer(minimize_with_highs, task, 600, weighted=False)
    if (proven := get_proven_measures(record)) is None:
        if record.roster:
            assert (record.open_bound, record.best_objective_bound) <= expected.reference[:2], task.to_file_fields()
        return
    assert proven == expected, task.to_file_fields()
    assert list(iter_verdicts(task, record, 600))[-1] == CONFIRMED, task.to_file_fields()
    for build_evaluator in EVALUATOR_FACTORIES.values():
        evaluate_roster = build_evaluator(task)
        measures = tuple(roster and evaluate_roster(roster) for roster in (record.roster, record.baseline_roster))
        assert measures == expected[:2], task.to_file_fields()


def assert_solvers_agree(task):
    record = solve(task, 10)
    assert get_proven_measures(record), task.to_file_fields()
    assert_record_agrees(task, record)


def assert_feasible_task_agrees(draws, kind, **options):
    """Compare the models on random tasks of `kind`, up to the first with an optimum that is proven at a low effort."""
    for _ in range(50):
        task = generate_task_of_kind(draws, kind, staff=(2, 4), days=(4, 12), shifts=(1, 3), **options)
        assert_record_agrees(task, record := solve(task, 0.2))
        if record.roster and get_proven_measures(record):
            return
    pytest.fail(f"the solver proved no optimum for 50 tasks of the kind {kind}")


@pytest.mark.parametrize("soft_share", [0, 1], ids=["hard", "soft"])
@pytest.mark.parametrize("rule_kind", RULE_KINDS)
def test_same_optimum_for_rule(rule_kind, soft_share):
    """Unlike a fixed roster, an optimum also depends on the solver's rows that only tighten or only price a rule."""
    draws = random.Random(f"{rule_kind} {soft_share}")
    for kind in TaskKind:
        assert_feasible_task_agrees(draws, kind, rule_kinds=[rule_kind], soft_share=soft_share)


@pytest.mark.parametrize("seed", range(30))
def test_same_reference_and_baseline(seed):
    assert_solvers_agree(generate_irregular_task(seed))


@pytest.mark.parametrize("seed", range(100, 115))
def test_same_priced_reference(seed):
    assert_solvers_agree(generate_irregular_task(seed, priced=True))


@pytest.mark.parametrize("seed", range(60, 70))
def test_running_total_encoding(seed, monkeypatch):
    """The encoding for wide windows gives the same values as one row for each window."""
    monkeypatch.setattr(windows, "MAX_WINDOW_SIZE", 0)
    assert_solvers_agree(generate_irregular_task(seed))
    assert_solvers_agree(generate_irregular_task(seed, priced=True))
    assert_feasible_task_agrees(random.Random(seed), TaskKind.REPAIR)


@pytest.mark.parametrize("seed", range(75, 85))
def test_cp_sat_without_root_node(seed, monkeypatch):
    monkeypatch.setattr(search, "ROOT_NODE_SHARE", 0)
    assert_solvers_agree(generate_irregular_task(seed))
    assert_feasible_task_agrees(random.Random(seed), TaskKind.REPAIR)
