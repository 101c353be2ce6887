"""The scripted policies agree with the verifier, find what their moves can reach, and end in a local optimum."""

import copy
import datetime as dt
import random
from itertools import combinations

import pytest

from rota_assets.families import Agency, Demand, Repair, Shift, Staff, Task, rules
from rota_assets.families.registry import load_family
from rota_assets.parsing.task_file import validate_task
from rota_assets.policies import POLICIES, local_search
from rota_assets.policies.greedy import build_greedy_state
from rota_assets.verifier.inspection import Inspection, Inspector
from rota_assets.world.task import TaskKind
from tests.support.random_tasks import generate_task_of_kind

MONDAY, TUESDAY = dt.date(2026, 6, 1), dt.date(2026, 6, 2)


def create_staff(name, contract_minutes=0, overtime_wage=1000, unavailable=()):
    return Staff(name, 1000, (), unavailable, contract_minutes, overtime_wage)


def create_repair(*others, agencies=(), task_rules=()):
    """Ada is sick on Monday. Bo works on Tuesday, and an extra shift of his is overtime."""
    published = {"2026-06-01": {"day": ["Ada"]}, "2026-06-02": {"day": ["Bo"]}}
    staff = (create_staff("Ada", unavailable=(MONDAY, TUESDAY)), create_staff("Bo", 480), *others)
    repair = Repair(published, "2026-05-31T12:00", 100, 0, agencies)
    shifts = (Shift("day", "08:00", "16:00"),)
    return validate_task(Task("two-days", MONDAY, 2, shifts, staff, (Demand("day", 1),), task_rules, repair=repair))


def run_policy(name, task):
    inspector = Inspector(task)
    return inspector.inspect_roster(POLICIES[name](inspector))


def generate_task(name, seed, **table):
    family = load_family(name)
    return family.generate_task(family.parse_knobs(table), "test", seed)


@pytest.mark.parametrize(("price", "expected"), [(4000, (0, 4000, 1)), (5000, (0, 4900, 2))])
def test_greedy_takes_cheapest_worker(price, expected):
    task = create_repair(create_staff("Cem", overtime_wage=600), agencies=(Agency("agency", price, 1),))
    assert run_policy("greedy", task).measures == expected


def test_greedy_keeps_rules():
    inspection = run_policy("greedy", create_repair(task_rules=(rules.MaxShiftsPerWeek(1),)))
    assert (inspection.findings, inspection.measures.open) == ((), 1)


@pytest.mark.parametrize(
    ("task_rules", "agencies", "greedy_measures"),
    [
        ((), (), (0, 8100, 2)),
        ((rules.MaxShiftsPerWeek(1),), (), (1, 0, 1)),
        ((rules.MaxShiftsPerWeek(1),), (Agency("agency", 9000, 1),), (0, 9000, 1)),
    ],
    ids=["overtime", "open place", "agency"],
)
def test_local_search_finds_chain(task_rules, agencies, greedy_measures):
    """Bo moves to Monday, and Cem, who has spare hours but only on Tuesday, takes his shift."""
    task = create_repair(create_staff("Cem", 480, unavailable=(MONDAY,)), agencies=agencies, task_rules=task_rules)
    assert run_policy("greedy", task).measures == greedy_measures
    assert run_policy("local_search", task).measures == (0, 200, 4)


@pytest.mark.parametrize("kind", list(TaskKind))
@pytest.mark.parametrize("seed", range(12))
def test_objective_matches_verifier(kind, seed):
    """The sum of the incremental parts is the verifier's evaluation, on tasks with every feature."""
    inspector = Inspector(generate_task_of_kind(random.Random(seed), kind, staff=(3, 6), days=(5, 12), shifts=(1, 3)))
    state = build_greedy_state(inspector)
    parts = [state.group_objective, *(part.objective for part in (*state.workers.values(), *state.covers))]
    violation, open_count, cost, changes = map(sum, zip(*parts, strict=True))
    inspection = inspector.inspect_roster(state.build_roster())
    is_priced = kind is TaskKind.PRICED  # its open count is the shortfall below `min_count`
    assert (0 if is_priced else open_count, cost, changes) == inspection.measures
    assert bool(violation or (is_priced and open_count)) == bool(inspection.findings)


def generate_neighbors(inspector, roster):
    """Yield each roster in which one assignment has another worker, or two assignments have exchanged theirs."""
    assignments = [
        (slot, index, worker_id)
        for slot in inspector.timetable.future_slots
        for index, worker_id in enumerate(roster[slot.date].get(slot.shift, ()))
    ]
    worker_ids = [*inspector.staff_evaluators, *inspector.task.agencies]
    edits = [[(slot, index, worker_id)] for slot, index, _ in assignments for worker_id in worker_ids]
    edits += [[(*first[:2], second[2]), (*second[:2], first[2])] for first, second in combinations(assignments, 2)]
    for edit in edits:
        neighbor = copy.deepcopy(roster)
        for slot, index, worker_id in edit:
            neighbor[slot.date][slot.shift][index] = worker_id
        yield neighbor


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("name", "table"), [("roster-repair", {"level": 4}), ("weekly-rota", {"preset": "easy"})])
def test_result_is_local_optimum(name, table, seed):
    """No pruning of the search hides a better move or swap from it."""
    inspector = Inspector(generate_task(name, seed, **table))
    roster = POLICIES["local_search"](inspector)
    result = inspector.inspect_roster(roster)
    neighbors = map(inspector.inspect_roster, generate_neighbors(inspector, roster))
    valid = [each.measures for each in neighbors if isinstance(each, Inspection) and not each.findings]
    assert not result.findings
    assert min(valid) == result.measures


def test_evaluation_limit_stops_search(monkeypatch):
    task = generate_task("roster-repair", 0, level=6)
    assert run_policy("local_search", task).measures < run_policy("greedy", task).measures
    monkeypatch.setattr(local_search, "MAX_EVALUATION_COUNT", 0)
    assert run_policy("local_search", task).measures == run_policy("greedy", task).measures
