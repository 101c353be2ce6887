"""Levels: their knobs, the feasibility of their tasks, and the selection of their seeds."""

import os
import subprocess
import sys
from collections import Counter

import msgspec
import pytest
from msgspec.structs import replace

from benchmarks.hardness import solve_seeds
from benchmarks.shortage_causes import find_causes
from benchmarks.surface_features import evaluate_classifier
from rota_assets.core.canonical import hash_content
from rota_assets.core.errors import InputError
from rota_assets.families import Draws, SeedMeasures
from rota_assets.families.levels import generation
from rota_assets.families.registry import load_family
from rota_assets.policies import POLICIES
from rota_assets.solver.solve import solve
from rota_assets.verifier.inspection import Inspector
from rota_assets.world.roster import Measures

FAMILY = load_family("roster-repair")
ALL_LEVELS = list(range(1, 11))
# A change of these tasks needs a new declared version. So does a change of the policies, which select the seeds.
GOLDEN = {"3": "8c15fe7b5c2ef811"}


def generate_tasks(count, **table):
    return [FAMILY.generate_task(FAMILY.parse_knobs(table), "test", seed) for seed in range(count)]


def compute_golden_hash():
    tasks = generate_tasks(10, level=ALL_LEVELS)
    rosters = [run_policy(Inspector(task)) for task in tasks[::3] for run_policy in POLICIES.values()]
    return hash_content([tasks, rosters])[:16]


def test_golden_hash():
    """The tasks and the policies' rosters are the same in any process and with any hash seed."""
    code = "from tests.unit.families.test_levels import compute_golden_hash; print(compute_golden_hash())"
    output = subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": "9"}, text=True)
    assert compute_golden_hash() == output.strip() == GOLDEN[FAMILY.version]


def test_levels_are_mixed_evenly():
    assert FAMILY.parse_knobs({"level": [3, 1, 3]}).list_levels() == (1, 3)
    assert Counter(task.level for task in generate_tasks(6, level=[3, 1, 3])) == {1: 3, 3: 3}


def test_share_holds_within_each_level():
    selected = [seed % 4 for seed in range(32) if Draws("name", "test", seed).evenly(0.25, 4)]
    assert Counter(selected) == dict.fromkeys(range(4), 2)


def test_no_level_by_default():
    assert (FAMILY.parse_knobs({}).list_levels(), generate_tasks(1, preset="easy")[0].level) == ((), None)


@pytest.mark.parametrize("level", [0, 11, [], [2, 11], "high", 2.5])
def test_invalid_level(level):
    with pytest.raises(InputError, match=r"generator\.level"):
        FAMILY.parse_knobs({"level": level})


def test_knobs_override_level():
    """A build stores the knobs and parses them again, which must not fix the size of a mix."""
    knobs = FAMILY.parse_knobs({"Level": [1, 9], "days": 12, "no_agency": 1})
    assert FAMILY.parse_knobs(msgspec.to_builtins(knobs)) == knobs
    tasks = [FAMILY.generate_task(knobs, "test", seed) for seed in range(2)]
    assert [(len(task.staff), task.days, task.agencies) for task in tasks] == [(6, 12, {}), (20, 12, {})]
    assert "level 1, 9, with 6 to 20 staff, whose published roster for 12 days" in FAMILY.describe(knobs)
    assert len(generate_tasks(1, level=9, preset="easy")[0].staff) == 8


@pytest.mark.parametrize(
    "table",
    [
        {"level": ALL_LEVELS[:6]},
        {"level": 7, "staff": 6, "days": 5},
        {"level": 5, "shift_pattern": "mixed", "rule_pack": "austria", "sickness": 0.3, "lost_qualification": 1},
    ],
)
@pytest.mark.parametrize("short_handed", [0, 1])
def test_shortage_is_as_requested(table, short_handed):
    for task in generate_tasks(6, short_handed=short_handed, **table):
        assert Inspector(task).initial_inspection.findings
        assert bool(solve(task, 10).open) == bool(short_handed)


def test_near_miss_differs_only_in_declines():
    for staffed, short in zip(*(generate_tasks(3, level=10, short_handed=share) for share in (0, 1)), strict=True):
        pairs = [pair for pair in zip(staffed.staff, short.staff, strict=True) if pair[0] != pair[1]]
        assert [replace(first, declines=second.declines) == second for first, second in pairs] == [True, True]
        counts = [Counter(date for person in task.staff for date in person.declines) for task in (staffed, short)]
        dates = [set(second.declines).difference(first.declines) for first, second in pairs]
        assert any(counts[0][date] == counts[1][date] for date in set.union(*dates))
        assert replace(staffed, id=short.id, staff=short.staff) == short


@pytest.mark.parametrize("cause", ["rest", "hours", "leave", "skills", "agency limits"])
def test_relaxing_cause_removes_shortage(cause, monkeypatch):
    monkeypatch.setattr(generation, "_AGENCY_CAUSES", (cause.removesuffix(" limits"),))
    (task,) = generate_tasks(1, level=5, short_handed=1, no_agency=0)
    # Another booking also fills any gap that needs no specialist.
    assert find_causes(task) in ([cause], [cause, "agency limits"])


@pytest.mark.parametrize(
    ("level", "cost", "changes", "expected"),
    [
        (1, 100, 2, True),
        (1, 100, 3, False),
        (2, 101, 2, False),
        (5, 100, 20, False),
        (5, 150, 20, True),
        (5, None, 20, False),
        (10, 169, 85, False),
        (10, 170, 85, True),
        (10, 170, 84, False),
        (10, None, 85, True),
    ],
)
def test_seed_selection(level, cost, changes, expected):
    """`cost` is the local search's, between a reference of 100 and a direct fix of 200."""
    policies = dict.fromkeys(POLICIES, cost and Measures(0, cost, changes))
    measures = SeedMeasures(
        level=level, reference=Measures(0, 100, changes), direct_cost=200, baseline_cost=300, policies=policies
    )
    assert FAMILY.parse_knobs({"level": ALL_LEVELS}).accepts_seed(measures) == expected


@pytest.mark.parametrize(("direct_cost", "expected"), [(124, False), (125, True)])
def test_level_10_needs_costly_direct_fix(direct_cost, expected):
    measures = SeedMeasures(
        level=10,
        reference=Measures(0, 100, 90),
        direct_cost=direct_cost,
        baseline_cost=300,
        policies=dict.fromkeys(POLICIES),
    )
    assert FAMILY.parse_knobs({"level": 10}).accepts_seed(measures) == expected


def test_local_search_score_falls():
    totals = []
    for level in (2, 4, 8):
        seeds = solve_seeds(FAMILY, {"level": level}, 3, "")
        totals.append(sum(seed.score_policy("local_search") for seed in seeds if seed.outcome == "delivered"))
    assert 3 == totals[0] > totals[1] > totals[2]


def test_classifier_detects_only_signal():
    draws, labels = Draws("classifier", "test", 0), [index % 4 == 0 for index in range(40)]
    noise = [[draws.integer(0, 9), draws.integer(0, 9)] for _ in labels]
    assert evaluate_classifier(noise, labels)[1] > 0.05
    assert evaluate_classifier([[*row, label] for row, label in zip(noise, labels, strict=True)], labels)[0] == 1
