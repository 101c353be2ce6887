"""Soft rules and the history: exact costs, a plan's baseline, the alternative encodings, and branch and price."""

import random
from collections import Counter
from itertools import product
from math import inf
from pathlib import Path

import pytest
from msgspec.structs import replace

from benchmarks import inrc2
from benchmarks.solving import get_proven_measures
from rota_assets.core.limits import MAX_MINUTES, MAX_MONEY
from rota_assets.families.registry import load_family
from rota_assets.parsing.task_file import parse_task
from rota_assets.solver.formulation import runs, windows
from rota_assets.solver.formulation.model import Model
from rota_assets.solver.merge import merge_records
from rota_assets.solver.optimization.branch_and_price import compilation, root_node
from rota_assets.solver.optimization.branch_and_price.completion import complete_solution
from rota_assets.solver.optimization.branch_and_price.decomposition import DecomposedProgram
from rota_assets.solver.optimization.branch_and_price.incumbent import Incumbent
from rota_assets.solver.optimization.branch_and_price.search import run_branch_and_price
from rota_assets.solver.optimization.budget import Budget
from rota_assets.solver.optimization.cpsat import solve_with_cpsat
from rota_assets.solver.settings import BRANCH_AND_PRICE
from rota_assets.solver.solve import evaluate_roster, solve
from rota_assets.world.rules import MinTotalMinutes
from tests.support.evaluators import build_verifier_evaluator
from tests.support.random_tasks import generate_task

INRC2_DIRECTORY = Path(__file__).parents[4] / "shared" / "inrc2"


def build_plan(rules, wages=(10, 20, 20)):
    """Return two dates with one 1-hour shift each, for people with the ids p0, p1, ... and these `wages`."""
    return parse_task(
        {
            "id": "plan",
            "start": "2027-02-01",
            "days": 2,
            "shifts": [{"id": "day", "start": "08:00", "end": "09:00"}],
            "staff": [{"id": f"p{index}", "wage": wage} for index, wage in enumerate(wages)],
            "demand": [{"shift": "day", "count": 1}],
            "rules": rules,
        }
    )


def build_shift_price(staff_id, weight):
    return {"kind": "max_total_shifts", "limit": 0, "staff": [staff_id], "weight": weight}


def generate_role_ward(seed):
    """Return a priced ward with roles, minimum cover, a history, and soft limits on runs and totals."""
    draws, dates = random.Random(seed), [f"2024-01-{day:02}" for day in range(3, 15)]
    shifts = [{"id": name, "role": role, "minutes": 480} for name, role in product(("day", "night"), "ab")]
    limits = {"min_consecutive_days": 3, "max_consecutive_days": 4, "min_consecutive_days_off": 2}
    limits |= {"max_consecutive_days_off": 3, "min_total_shifts": 6, "max_total_shifts": 7, "max_weekends": 1}
    return parse_task(
        {
            "id": "ward",
            "start": dates[0],
            "days": len(dates),
            "shifts": shifts,
            "staff": [
                {"id": f"p{index}", "wage": 0, "skills": list(skills)} for index, skills in enumerate(["ab", "ab", "b"])
            ],
            "demand": [
                {"shift": f"{name}/{role}", "date": date, "count": 1, "min_count": int(name + role == "daya")}
                for name, role, date in product(("day", "night"), "ab", dates)
                if draws.random() < 0.5
            ],
            "rules": [
                *({"kind": kind, "limit": limit, "weight": draws.randint(5, 30)} for kind, limit in limits.items()),
                {"kind": "min_consecutive_days", "limit": 2, "shifts": ["night"], "weight": 15},
                {"kind": "complete_weekends", "weight": 30},
                {"kind": "forbidden_succession", "first": "night", "then": "day"},
            ],
            "history": {"2024-01-01": {}, "2024-01-02": {"night/b": ["p2"], "day/a": ["p0"]}},
            "cover_prices": {"under": 30, "over": 0},
        }
    )


def test_baseline_ignores_soft_cost():
    """The soft cost of p0 does not make its roster the dearest, but it breaks the tie between p1 and p2."""
    record = solve(
        build_plan([build_shift_price("p0", 500), build_shift_price("p1", 7), build_shift_price("p2", 3)]), 1
    )
    assert (record.baseline_status, record.baseline_cost) == ("OPTIMAL", 2 * 20 + 2 * 3)
    assert [day["day"] for day in record.baseline_roster.values()] == [["p2"], ["p2"]]


def test_merge_ranks_by_base_cost():
    task = build_plan([build_shift_price("p0", 500)], wages=(10, 20))
    record = solve(task, 1)
    cheap_roster = {date: {"day": ["p0"]} for date in record.roster}
    unproven = replace(record, baseline_status="FEASIBLE", baseline_cost=1020, baseline_roster=cheap_roster)
    assert (
        merge_records(task, record, unproven).baseline_cost == merge_records(task, unproven, record).baseline_cost == 40
    )


def test_measures_ignore_slack():
    """A search that stops early can leave the variables of soft rules above their exact values."""
    task = generate_role_ward(0)
    model, record = Model(task), solve(task, 10)
    values = model.encode_roster(record.roster)
    for variable in model.program.definitions:
        values[variable] = model.program.upper[variable]
    assert model.cost.compute_value(values) > record.objective_value
    assert model.compute_measures(values) == build_verifier_evaluator(task)(record.roster)


@pytest.mark.parametrize("rule_count", [1, 1000])
def test_huge_weights_stay_exact(rule_count):
    """With 1000 rules the cost exceeds 64 bits. The wages differ by 1, which a float of that size loses."""
    task = build_plan([], wages=(10, 11))
    rule = MinTotalMinutes(limit=MAX_MINUTES, weight=MAX_MONEY)
    task = replace(task, rules=(rule,) * rule_count)
    record, soft_cost = solve(task, 1), rule_count * MAX_MONEY * (2 * MAX_MINUTES - 120)
    assert (record.status, record.objective_value, record.baseline_cost) == ("OPTIMAL", soft_cost + 20, soft_cost + 22)
    assert evaluate_roster(task, record.roster).cost == soft_cost + 20


def test_overflowing_objective_gives_valid_bound():
    """CP-SAT rejects these coefficients, so it gets a rounded objective."""
    model = Model(generate_role_ward(0))
    optimum = solve(generate_role_ward(0), 10).objective_value
    for offset in (0, 1):
        huge_cost = model.cost.scale_terms(2**60)
        huge_cost.terms[next(iter(huge_cost.terms))] += offset
        values, bound, _ = solve_with_cpsat(model.program, huge_cost, Budget(inf))
        assert model.compute_measures(values).cost == optimum
        assert (optimum - 1) * 2**60 < bound <= huge_cost.compute_value(values)


@pytest.mark.parametrize(("module", "name"), [(runs, "MAX_ENUMERATED_LIMIT"), (windows, "MAX_WINDOW_SIZE")])
def test_long_range_encodings(monkeypatch, module, name):
    """The countdown and the running totals, which only long runs and windows use, give the same optimum."""
    kinds = ["min_consecutive_days", "min_consecutive_days_off"]
    if module is windows:
        kinds += ["max_consecutive_days", "max_consecutive_days_off", "max_minutes_in_window", "rest_after_run"]
    draws, statuses = random.Random(name), Counter()
    for index in range(20):
        task = generate_task(
            draws, staff=2, days=8, shifts=2, repair=index % 5 > 0, priced=index % 5 == 0, rule_kinds=kinds
        )
        expected = solve(task, 10)
        with monkeypatch.context() as patch:
            patch.setattr(module, name, 0)
            assert get_proven_measures(solve(task, 10)) == get_proven_measures(expected)
        statuses[expected.status] += 1
    assert statuses["OPTIMAL"] > 10


@pytest.mark.parametrize("weight", [None, 70])
@pytest.mark.parametrize("fields", [{"kind": "min_rest"}, {"kind": "rest_after_run", "shifts": ["day"], "run": 2}])
def test_long_rest_matches_verifier(fields, weight):
    """A rest of 20 days uses flags for blocks of dates. The third shift falls before, inside and after those blocks."""
    rule = fields | {"minutes": 20 * 24 * 60, "weight": weight, "staff": ["p0"]}
    task = replace(build_plan([rule], wages=(10, 20)), days=30)
    evaluate_with_verifier, results = build_verifier_evaluator(task), set()
    for last_day in range(4, 30):
        days = {1, last_day} | ({2} if "run" in fields else set())
        roster = {str(date): {"day": ["p0" if day in days else "p1"]} for day, date in enumerate(task.dates)}
        results.add(measures := evaluate_roster(task, roster))
        assert measures == evaluate_with_verifier(roster)
    assert len(results) == 2


@pytest.mark.parametrize("arcs_per_day", [BRANCH_AND_PRICE.arcs_per_day, 60])
@pytest.mark.parametrize("seed", range(3))
def test_patterns_agree_with_cp_sat(monkeypatch, seed, arcs_per_day):
    """Soft rows are priced correctly both in the diagrams and, if those are small, in the master."""
    monkeypatch.setattr(compilation, "BRANCH_AND_PRICE", BRANCH_AND_PRICE._replace(arcs_per_day=arcs_per_day))
    model = Model(generate_role_ward(seed))
    problem = DecomposedProgram(model.program, model.cost)
    is_compiled = compilation.compile_diagrams(problem, Budget(inf)).is_compiled
    assert is_compiled[problem.is_soft_row].all() == (arcs_per_day > 60)
    values, bound, _ = run_branch_and_price(model.program, model.cost, Budget(10))
    assert (
        bound == model.compute_measures(values).cost == solve_with_cpsat(model.program, model.cost, Budget(inf)).bound
    )


@pytest.mark.parametrize("people", [range(3), ()])
def test_completion_meets_minimum_cover(people):
    """No single person can give every shift its minimum. Without `people`, only the steps over dates run."""
    task = generate_role_ward(1)
    task = replace(
        task, demand=tuple(replace(row, count=2, min_count=2) if row.min_count else row for row in task.demand)
    )
    model = Model(task)
    problem = DecomposedProgram(model.program, model.cost)
    values = complete_solution(problem, problem.lower, people, Budget(inf)).tolist()
    assert model.program.is_feasible(values)
    assert build_verifier_evaluator(task)(model.decode_roster(values)) == model.compute_measures(values)


def test_sweep_replaces_the_master(monkeypatch):
    """The master of the whole ward does not fit into the budget, but those of its windows do."""
    model = Model(generate_role_ward(0))
    problem = DecomposedProgram(model.program, model.cost)
    optimum = solve(model.task, 10).objective_value
    row_count = (problem.row_owners < 0).sum() + problem.person_count
    monkeypatch.setattr(root_node, "_TIME_PER_SQUARED_ROW", 11 / row_count**2)
    monkeypatch.setattr(root_node, "BRANCH_AND_PRICE", BRANCH_AND_PRICE._replace(lns_days=2))
    incumbent = Incumbent(problem, model.cost.upper_bound + 1)
    root = root_node.solve_root_node(problem, incumbent, Budget(10))
    completed = complete_solution(problem, problem.lower, range(problem.person_count), Budget(inf))
    assert not root.is_lp_feasible
    assert 0 < root.pricing.value <= optimum <= incumbent.cost < problem.compute_value(completed)


def test_history_adds_no_variable():
    family = load_family("roster-repair")
    task = family.generate_task(family.parse_knobs({"preset": "medium"}), "test", 0)
    assert len(task.history) > 100
    assert len(Model(task).program.upper) <= 1.05 * len(Model(replace(task, history={})).program.upper)


@pytest.mark.skipif(not INRC2_DIRECTORY.is_dir(), reason="the INRC-II instances are not distributed")
def test_inrc2_optimum_is_proven(tmp_path, capsys):
    options = ["--instances", "n005w4_0_1-2-3-3", "--run", "ours", "--results", str(tmp_path / "results.jsonl")]
    assert inrc2.run_benchmark([str(INRC2_DIRECTORY), *options]) == 0
    assert "| 1470 | OPTIMAL | 1470 | 1470 |" in capsys.readouterr().out
