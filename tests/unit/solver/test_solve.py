"""The records of `solve`: known optima, costs that can be calculated directly, and valid statuses."""

import json
import os
import subprocess
import sys
from typing import Any

import pytest

from rota_assets.core.limits import MAX_MONEY
from rota_assets.parsing.task_file import parse_task, read_task
from rota_assets.solver.settings import build_solver_record
from rota_assets.solver.solve import evaluate_roster, solve
from rota_assets.world.roster import Measures
from rota_assets.world.task import Task
from tests.support.projects import CASES

EXPECTED_RECORDS = json.loads((CASES / "references.json").read_text(encoding="utf-8"))


def read_case(name: str) -> Task:
    return read_task(CASES / "tasks" / f"{name}.json")


def build_week(**fields: Any) -> Task:
    """Return a week from Monday with one 8-hour shift a day, for which Ada costs 80 and Bo costs 160."""
    defaults = {
        "id": "week",
        "start": "2027-02-01",
        "days": 7,
        "shifts": [{"id": "day", "start": "08:00", "end": "16:00"}],
        "staff": [{"id": "Ada", "wage": 10}, {"id": "Bo", "wage": 20}],
        "demand": [{"shift": "day", "count": 1}],
    }
    return parse_task(defaults | fields)


def build_repair(price: int = 1, now: str = "2027-02-01T00:00") -> Task:
    """Return a repair where Ada works every day but is absent on Wednesday. Bo's contract is 479 minutes."""
    ada = {"id": "Ada", "unavailable": ["2027-02-03"], "contract_minutes": 7 * 480}
    bo = {"id": "Bo", "contract_minutes": 479}
    repair = {
        "published": {f"2027-02-0{day}": {"day": ["Ada"]} for day in range(1, 8)},
        "now": now,
        "call_in_premium": price,
        "call_within_minutes": 0,
        "agency": [{"id": "temps", "price": min(5 * price, MAX_MONEY), "per_day": 1}],
    }
    return build_week(staff=[person | {"wage": price, "overtime_wage": price} for person in (ada, bo)], repair=repair)


@pytest.mark.parametrize("name", EXPECTED_RECORDS)
def test_known_cases(name: str) -> None:
    record = solve(read_case(name), 10)
    assert {field: getattr(record, field) for field in EXPECTED_RECORDS[name]} == EXPECTED_RECORDS[name]
    assert record.solver == build_solver_record(10)
    if record.status == "OPTIMAL":
        assert (record.best_objective_bound, record.open_bound) == (record.objective_value, record.open)
        assert record.baseline_status == "OPTIMAL"


@pytest.mark.parametrize(
    ("rule", "ada_shift_count"),
    [
        ({"kind": "min_rest", "minutes": 16 * 60}, 7),
        ({"kind": "min_rest", "minutes": 16 * 60 + 1}, 4),
        ({"kind": "min_rest", "minutes": 10**7}, 1),
        ({"kind": "forbidden_succession", "first": "day", "then": "day"}, 4),
        ({"kind": "max_shifts_per_week", "limit": 0}, 0),
        ({"kind": "max_minutes_per_week", "limit": 3 * 480}, 3),
        ({"kind": "max_minutes_per_week", "limit": 3 * 480 - 1}, 2),
        ({"kind": "max_consecutive_days", "limit": 2}, 5),
        ({"kind": "weekly_rest", "minutes": 40 * 60}, 6),
        ({"kind": "weekly_rest", "minutes": 40 * 60 + 1}, 5),
        ({"kind": "max_weekends", "limit": 0}, 5),
    ],
)
def test_rule_limits_cheaper_person(rule: dict[str, Any], ada_shift_count: int) -> None:
    record = solve(build_week(rules=[rule | {"staff": ["Ada"]}]), 1)
    assert (record.status, record.objective_value) == ("OPTIMAL", 80 * ada_shift_count + 160 * (7 - ada_shift_count))
    assert (record.baseline_status, record.baseline_cost) == ("OPTIMAL", 7 * 160)


def test_no_demand_costs_nothing() -> None:
    record = solve(build_week(demand=[]), 1)
    assert (record.status, record.objective_value, record.baseline_cost) == ("OPTIMAL", 0, 0)


@pytest.mark.parametrize(
    "fields",
    [
        {"demand": [{"shift": "day", "count": 3}]},
        {"demand": [{"shift": "day", "count": 0, "at_least": {"senior": 1}}]},
        {"rules": [{"kind": "max_shifts_per_week", "limit": 3}]},
    ],
)
def test_infeasible_has_no_values(fields: dict[str, Any]) -> None:
    record = solve(build_week(**fields), 1)
    assert (record.status, record.objective_value, record.roster) == ("INFEASIBLE", None, None)


def test_overtime_is_rounded_up() -> None:
    """The reference pays for one minute of overtime, and the baseline books the agency."""
    record = solve(build_repair(), 1)
    assert (record.status, record.open, record.objective_value, record.changes) == ("OPTIMAL", 0, 2, 2)
    assert (record.baseline_status, record.baseline_cost, record.baseline_changes) == ("OPTIMAL", 5, 1)


def test_past_horizon_is_unchanged() -> None:
    record = solve(build_repair(now="2028-01-01T00:00"), 1)
    assert (record.status, record.open, record.objective_value, record.changes) == ("OPTIMAL", 0, 0, 0)


def test_huge_prices_stay_exact() -> None:
    record = solve(build_repair(MAX_MONEY), 1)
    assert (record.status, record.objective_value, record.changes) == ("OPTIMAL", MAX_MONEY, 1)
    staff = [{"id": "Ada", "wage": MAX_MONEY - 1}, {"id": "Bo", "wage": MAX_MONEY}]
    record = solve(build_week(staff=staff, days=731), 5)
    assert (record.status, record.objective_value) == ("OPTIMAL", 731 * 8 * (MAX_MONEY - 1))
    assert record.baseline_cost == 731 * 8 * MAX_MONEY


@pytest.mark.parametrize("name", ["ward-from-nothing", "repair-clock-change", "repair-month"])
@pytest.mark.parametrize("effort", [0, 0.003, 0.01, 0.03, 0.1])
def test_low_effort_record_is_valid(name: str, effort: float) -> None:
    task, expected = read_case(name), EXPECTED_RECORDS[name]
    record = solve(task, effort)
    if record.status == "UNKNOWN":
        assert (record.roster, record.objective_value, record.baseline_status) == (None, None, None)
        return
    assert effort > 0
    optimum = Measures(expected["open"], expected["objective_value"], expected["changes"])
    actual = Measures(record.open, record.objective_value, record.changes)
    assert evaluate_roster(task, record.roster) == actual
    assert evaluate_roster(task, record.baseline_roster) == (
        actual.open,
        record.baseline_cost,
        record.baseline_changes,
    )
    assert actual == optimum if record.status == "OPTIMAL" else actual >= optimum
    assert record.open_bound <= optimum.open
    assert 0 <= record.best_objective_bound <= min(optimum.cost, actual.cost)
    assert record.baseline_cost >= actual.cost
    assert record.baseline_changes <= actual.changes
    assert record.baseline_status == "FEASIBLE" or record.baseline_cost == expected["baseline_cost"]


def test_record_ignores_hash_seed() -> None:
    path = CASES / "tasks" / "repair-month.json"
    script = (
        "import pathlib, sys; from rota_assets.solver.solve import solve; "
        "from rota_assets.parsing.task_file import read_task; print(solve(read_task(pathlib.Path(sys.argv[1])), 10))"
    )
    for seed in ("1", "2"):
        output = subprocess.check_output(
            [sys.executable, "-c", script, path], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        assert output.decode().strip() == str(solve(read_task(path), 10))


def test_settings_load_no_solver() -> None:
    script = (
        "import sys, rota_assets.solver.settings as s; s.build_solver_record(1); sys.exit('ortools' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
