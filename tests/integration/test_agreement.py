"""The verifier, the solver and the textbook model implement each rule independently, and agree on random tasks."""

import random
from collections import Counter, defaultdict
from itertools import cycle, islice

import pytest
from msgspec.structs import replace

from benchmarks.peers import ProvenMeasures, solve_with_peer
from benchmarks.solving import get_proven_measures
from rota_assets.solver.solve import solve
from rota_assets.textbook.confirmation import iter_verdicts
from rota_assets.textbook.highs import minimize_with_highs
from rota_assets.verifier.inspection import Inspector
from rota_assets.world.features import list_features
from rota_assets.world.task import TaskKind
from tests.support.evaluators import assert_sides_agree, build_verifier_evaluator
from tests.support.random_rosters import build_past_roster, enumerate_rosters, walk_rosters
from tests.support.random_tasks import RULE_KINDS, generate_task_of_kind

NEVER_EXCUSED_KINDS = {"min_total_minutes", "min_total_shifts", "max_spread"}
MAX_TASK_COUNT = 600  # at which a test that has not seen every expected outcome fails


def compare_fixed_rosters(draws, kind, rule_kinds):
    """Assert that the sides agree on rosters of one random task. Return the outcomes and features that they show."""
    task = generate_task_of_kind(draws, kind, staff=(2, 4), days=(1, 15), shifts=(1, 3), rule_kinds=rule_kinds)
    record = solve(task, 0.1) if kind is TaskKind.PLAN else None  # a walk seldom meets a plan's demand by itself
    start = (record and record.roster) or build_past_roster(task)
    samples = {
        outcome: draws.sample(rosters, min(len(rosters), 4 if outcome == "valid" or outcome in RULE_KINDS else 1))
        for outcome, rosters in walk_rosters(draws, task, start, 150).items()
    }
    assert_sides_agree(task, [roster for rosters in samples.values() for roster in rosters])
    outcomes = set(samples)
    for roster in samples.get("valid", []):
        outcomes |= list_features(task) | collect_rule_outcomes(task, roster)
    return outcomes


def collect_rule_outcomes(task, roster):
    """Return which kinds have soft units in the valid `roster`, and which have fewer units due to started shifts."""
    units = count_soft_units(task, roster)
    outcomes = {f"soft {kind}" for kind in units}
    if task.repair:
        task = replace(task, rules=tuple(replace(rule, weight=1) for rule in task.rules))
        unstarted_task = replace(task, repair=replace(task.repair, now=f"{task.start}T00:00"))
        excused_units = count_soft_units(unstarted_task, roster) - count_soft_units(task, roster)
        outcomes |= {f"excused {kind}" for kind in excused_units}
    return outcomes


def count_soft_units(task, roster):
    items = Inspector(task).inspect_roster(roster).cost_items
    return sum((Counter({item.rule.kind: item.units}) for item in items if item.rule), Counter())


def compare_until_seen(draws, task_kinds, rule_kinds, expected_outcomes, min_task_count):
    """Compare tasks until they have shown `expected_outcomes`, so that a change to the generator needs no new seed."""
    outcomes = set()
    for task_count, kind in enumerate(islice(cycle(task_kinds), MAX_TASK_COUNT), start=1):
        outcomes |= compare_fixed_rosters(draws, kind, rule_kinds)
        if task_count >= min_task_count and outcomes >= expected_outcomes:
            break
    assert expected_outcomes - outcomes == set()
    return outcomes


@pytest.mark.parametrize("rule_kind", RULE_KINDS)
def test_rule_on_fixed_rosters(rule_kind):
    """The compared rosters show the kind as the only violation, with soft units, and excused."""
    is_excusable = rule_kind not in NEVER_EXCUSED_KINDS
    expected = {rule_kind, f"soft {rule_kind}", *[f"excused {rule_kind}"] * is_excusable}
    task_kinds = [TaskKind.REPAIR, TaskKind.PRICED, TaskKind.REPAIR, TaskKind.PLAN]
    outcomes = compare_until_seen(random.Random(rule_kind), task_kinds, [rule_kind], expected, 20)
    assert (f"excused {rule_kind}" in outcomes) == is_excusable


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        (TaskKind.PLAN, {"open", "overstaffed"}),
        (TaskKind.PRICED, {"min_count", "below_minimum", "shift_lengths"}),
        (TaskKind.REPAIR, {"overstaffed", "past_changed", "agency_limit", "declines"}),
    ],
)
def test_mixed_rules_on_fixed_rosters(kind, expected):
    """The compared rosters also show each check that is always in force as the only violation, and each feature."""
    codes = {"two_shifts", "overlap", "unavailable", "leave", "missing_skill"}
    features = {"history", "clock_change", "premiums", "periods", "roles", "supernumerary", "max_count", "wishes"}
    compare_until_seen(random.Random(f"mixed {kind}"), [kind], RULE_KINDS, expected | codes | features, 50)


def count_bookings(task, roster):
    return sum(name in task.agencies for day in roster.values() for ids in day.values() for name in ids)


def find_optimum_by_brute_force(task, rosters_by_measures):
    """Return the values that a record must prove, given every valid roster in `rosters_by_measures`."""
    reference = min(rosters_by_measures, default=None)
    if reference is None or task.kind is TaskKind.PRICED:
        return ProvenMeasures(reference, None)
    if task.kind is TaskKind.REPAIR:
        *_, direct_cost = min(
            (measures.open, measures.changes + count_bookings(task, roster), measures.cost)
            for measures, rosters in rosters_by_measures.items()
            for roster in rosters
        )
        baseline = min(rosters_by_measures, key=lambda m: (m.open, m.changes, m.cost))
        return ProvenMeasures(reference, baseline, direct_cost)
    evaluate_base_cost = build_verifier_evaluator(replace(task, rules=()))
    _, baseline = min(
        (-evaluate_base_cost(roster).cost, measures)
        for measures, rosters in rosters_by_measures.items()
        for roster in rosters
    )
    return ProvenMeasures(reference, baseline)


def compare_optima(draws, kind, rule_kinds):
    """Assert that both models find the optimum of a tiny random task, and that HiGHS refutes the second-best roster.

    Return the task and that optimum.
    """
    rosters = None
    while rosters is None or len(rosters) < 8:
        task = generate_task_of_kind(draws, kind, staff=(1, 3), days=(2, 9), shifts=(1, 2), rule_kinds=rule_kinds)
        rosters = enumerate_rosters(task, 1000)
    evaluate_roster, rosters_by_measures = build_verifier_evaluator(task), defaultdict(list)
    for roster in rosters:
        if measures := evaluate_roster(roster):
            rosters_by_measures[measures].append(roster)
    expected, record = find_optimum_by_brute_force(task, rosters_by_measures), solve(task, 10)
    assert get_proven_measures(record) == expected, task.to_file_fields()
    assert solve_with_peer(minimize_with_highs, task, 60, weighted=False) == expected, task.to_file_fields()
    for (open_count, cost, changes), (roster, *_) in sorted(rosters_by_measures.items())[1:2]:
        record = replace(record, roster=roster, open=open_count, objective_value=cost, changes=changes)
        [verdict] = iter_verdicts(task, record, 60)
        assert "HiGHS finds a roster with" in verdict.contradiction, task.to_file_fields()
    return task, expected


@pytest.mark.parametrize("kind", TaskKind)
def test_optimum_matches_brute_force(kind):
    """Each rule kind is in some feasible task as a hard rule, and in some as a soft one."""
    draws, feasible_counts = random.Random(f"brute force {kind}"), Counter()
    unseen = {(rule_kind, is_hard) for rule_kind in RULE_KINDS for is_hard in (True, False)}
    for index in range(MAX_TASK_COUNT):
        if not (rule_kinds := RULE_KINDS if index < 100 else sorted({rule_kind for rule_kind, _ in unseen})):
            break
        task, optimum = compare_optima(draws, kind, rule_kinds)
        feasible_counts[optimum.reference is not None] += 1
        unseen -= {(rule.kind, rule.weight is None) for rule in task.rules if optimum.reference}
    assert unseen == set()
    assert feasible_counts[True] > 40
    assert feasible_counts[False] > 0
