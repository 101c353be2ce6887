"""The second solver confirms true records, and catches a wrong row in the solver as well as a wrong proof."""

import datetime as dt
from itertools import product
from math import sumprod
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from msgspec.structs import replace

from rota_assets.core.limits import MAX_MONEY
from rota_assets.parsing.task_file import parse_task, read_task
from rota_assets.solver.formulation.rules import ENCODERS
from rota_assets.solver.solve import solve
from rota_assets.textbook.confirmation import CONFIRMED, Verdict, iter_verdicts
from rota_assets.textbook.cuts import add_week_cuts, list_count_inequalities
from rota_assets.textbook.highs import minimize_with_highs
from rota_assets.textbook.model import TextbookModel
from rota_assets.textbook.program import Expression
from rota_assets.textbook.rules import ROW_BUILDERS
from rota_assets.textbook.slots import convert_to_utc
from rota_assets.validation.second_solver import confirm_reference
from rota_assets.world.rules import RULE_TYPES, CompleteWeekends, MaxShiftsPerWeek
from tests.support.projects import load_case

PUBLISHED = {f"2027-02-0{day}": {"day": ["Ada"]} for day in range(1, 8)}
AGENCY = {"id": "temps", "price": 500, "per_day": 1}
REPAIR = {"published": PUBLISHED, "now": "2027-02-01T00:00", "call_in_premium": 10, "call_within_minutes": 0}
FIELDS_BY_KIND = {
    "plan": {},
    "priced": {"cover_prices": {"under": 900, "over": 1}},
    "repair": {"repair": REPAIR | {"agency": [AGENCY]}},
}


def build_task(kind, wages=(10, 20)):
    """One shift a day for a week. Ada is cheaper than Bo, and may work five of them."""
    staff = [
        {"id": name, "wage": wage, "contract_minutes": 2400, "overtime_wage": wage}
        for name, wage in zip(("Ada", "Bo"), wages, strict=True)
    ]
    fields = {
        "id": "week",
        "start": "2027-02-01",
        "days": 7,
        "shifts": [{"id": "day", "start": "08:00", "end": "16:00"}],
        "staff": staff,
        "demand": [{"shift": "day", "count": 1}],
        "rules": [{"kind": "max_shifts_per_week", "limit": 5}],
    }
    return parse_task(fields | FIELDS_BY_KIND[kind])


def get_verdict(task, record, timeout_seconds=60):
    return [Verdict(), *iter_verdicts(task, record, timeout_seconds)][-1]


def test_every_rule_has_rows():
    assert set(ROW_BUILDERS) == set(RULE_TYPES)


@pytest.mark.parametrize(
    "name", ["shop", "shop-infeasible", "repair-week", "repair-short-handed", "repair-clock-change"]
)
def test_true_record_is_confirmed(name, capfd):
    """HiGHS also writes nothing to the standard output."""
    task = parse_task(load_case(name))
    assert get_verdict(task, solve(task, 10)) == CONFIRMED
    assert capfd.readouterr().out == ""


@pytest.mark.parametrize("kind", FIELDS_BY_KIND)
@pytest.mark.parametrize(("limit", "message"), [(4, "HiGHS finds a roster with"), (6, "forbids its roster")])
def test_wrong_row_is_caught(monkeypatch, kind, limit, message):
    """The solver's proof is correct for its own rows, which are too strict (limit 4) or too weak (limit 6)."""
    task, encode = build_task(kind), ENCODERS[MaxShiftsPerWeek]
    assert confirm_reference(task, solve(task, 10)).outcome == "held"
    monkeypatch.setitem(ENCODERS, MaxShiftsPerWeek, lambda model, rule: encode(model, replace(rule, limit=limit)))
    record = solve(task, 10)
    trial = confirm_reference(task, record)
    assert (record.status, trial.outcome) == ("OPTIMAL", "failed")
    assert message in trial.detail


@pytest.mark.parametrize("name", ["shop", "repair-week", "repair-month"])
def test_wrong_proof_is_caught(name):
    """Each roster is valid at its recorded values, but only the other one is optimal for its role."""
    task = parse_task(load_case(name))
    record = solve(task, 10)
    false_reference = replace(
        record, roster=record.baseline_roster, objective_value=record.baseline_cost, changes=record.baseline_changes
    )
    false_baseline = replace(
        record, baseline_roster=record.roster, baseline_cost=record.objective_value, baseline_changes=record.changes
    )
    for role, false_record in (("reference", false_reference), ("baseline", false_baseline)):
        contradiction = get_verdict(task, false_record).contradiction
        assert contradiction.startswith(f"the {role} has")
        assert "HiGHS finds a roster with" in contradiction


@pytest.mark.parametrize(
    ("edits", "measures"),
    [({1: ["Bo"], 2: []}, (1, 0, 3)), ({1: ["Bo"], 2: ["Bo"], 3: ["Bo"]}, (0, 0, 6))],
    ids=["open", "changes"],
)
def test_every_level_is_checked(edits, measures):
    """With free call-ins, these rosters have the optimal cost, and are worse only in open places or in changes."""
    task = build_task("repair")
    task = replace(task, repair=replace(task.repair, call_in_premium=0))
    roster = PUBLISHED | {f"2027-02-0{day}": {"day": staff_ids} for day, staff_ids in edits.items()}
    record = replace(solve(task, 10), roster=roster, open=measures[0], objective_value=measures[1], changes=measures[2])
    assert "HiGHS finds a roster with (0," in get_verdict(task, record).contradiction


def build_plan_roster(staff_ids):
    return {date: {"day": [staff_id]} for date, staff_id in zip(PUBLISHED, staff_ids, strict=True)}


@pytest.mark.parametrize(
    ("ada_days", "extra_cost", "is_baseline"),
    [((5, 6), 0, True), ((0, 6), 2000, False), ((4, 5, 6), -80, False)],
    ids=["least soft cost", "dearer only by soft rules", "lower wages"],
)
def test_plan_baseline_ignores_soft_cost(ada_days, extra_cost, is_baseline):
    """The highest wages, 960, need two shifts of Ada's. Both people pay 1000 for a split weekend."""
    task = build_task("plan")
    task = replace(task, rules=(*task.rules, CompleteWeekends(weight=1000)))
    roster = build_plan_roster(["Ada" if day in ada_days else "Bo" for day in range(7)])
    verdict = get_verdict(task, replace(solve(task, 10), baseline_roster=roster, baseline_cost=960 + extra_cost))
    assert verdict == CONFIRMED if is_baseline else "HiGHS finds a roster with" in verdict.contradiction


@pytest.mark.parametrize(
    ("weight", "history_shifts", "max_minutes"),
    [(None, [], 1560), (None, ["long"], 840), (None, ["short", "long"], 600), (1, [], 6 * 720)],
)
def test_week_cuts_keep_the_maximum(weight, history_shifts, max_minutes):
    """The cuts allow all that the history on Monday leaves of a hard limit of 1560 minutes, and ignore a soft one."""
    fields = {
        "start": "2027-02-02",
        "days": 6,
        "history": {"2027-02-01": {shift: ["Ada"] for shift in history_shifts}},
        "shifts": [{"id": "short", "minutes": 240}, {"id": "day", "minutes": 600}, {"id": "long", "minutes": 720}],
        "staff": [{"id": "Ada", "wage": 60}],
        "demand": [{"shift": shift, "count": 0, "max_count": 1} for shift in ("short", "day", "long")],
        "rules": [{"kind": "max_minutes_per_week", "limit": 1560, "weight": weight}],
    }
    model = TextbookModel(parse_task({"id": "week"} | fields))
    add_week_cuts(model)
    minutes = {variable: -slot.worked_minutes for slot, variable in model.schedules["Ada"].cells}
    values = minimize_with_highs(model.program, minutes, 60)
    assert Expression(minutes, 0, 0).compute_value(values) == -max_minutes


@pytest.mark.parametrize("kind", FIELDS_BY_KIND)
def test_wrong_value_is_caught(kind):
    task = build_task(kind)
    record = solve(task, 10)
    assert (
        "its roster has" in get_verdict(task, replace(record, objective_value=record.objective_value - 1)).contradiction
    )


def test_rest_across_clock_change():
    """The rest after Friday's shift ends on Monday at 00:29, because Sunday has only 23 hours."""
    fields = {
        "start": "2027-03-26",
        "timezone": "Europe/Vienna",
        "shifts": [{"id": "long", "start": "23:30", "end": "23:30"}, {"id": "early", "start": "00:00", "end": "08:00"}],
        "demand": [
            {"shift": "long", "count": 1, "date": "2027-03-26"},
            {"shift": "early", "count": 1, "date": "2027-03-29"},
        ],
        "rules": [{"kind": "min_rest", "minutes": 1439}],
    }
    task = parse_task(build_task("plan").to_file_fields() | fields)
    assert get_verdict(task, solve(task, 10)) == CONFIRMED


@pytest.mark.parametrize(
    "edits",
    [
        {"2027-02-01": {"day": ["Ada", "Cy"]}},
        {"2027-02-01": {"day": ["Ada"], "late": ["Bo"]}},
        {"2027-02-08": {"day": ["Bo"]}},
    ],
    ids=["worker", "shift", "date"],
)
def test_unknown_assignment_is_caught(edits):
    """An assignment that the task cannot contain contradicts the record."""
    task = build_task("plan")
    roster = PUBLISHED | {date: {"day": ["Bo"]} for date in ("2027-02-06", "2027-02-07")}
    record = replace(solve(task, 10), roster=roster)
    assert get_verdict(task, record) == CONFIRMED
    assert "forbids its roster" in get_verdict(task, replace(record, roster=roster | edits)).contradiction


def test_instance_file_is_confirmed():
    task = read_task(Path(__file__).parents[2] / "cases" / "tiny-instance.txt")
    assert get_verdict(task, solve(task, 10)) == CONFIRMED


@pytest.mark.parametrize("count", [0, 1])
def test_task_without_cells(count):
    """Nobody is available, so the task is infeasible exactly if it has any demand."""
    task = build_task("plan")
    staff = tuple(replace(person, unavailable=tuple(task.dates)) for person in task.staff)
    task = replace(task, staff=staff, demand=(replace(task.demand[0], count=count),))
    assert get_verdict(task, solve(task, 10)) == CONFIRMED


def test_false_infeasible_is_caught():
    task = build_task("plan")
    assert "INFEASIBLE" in get_verdict(task, replace(solve(task, 10), status="INFEASIBLE")).contradiction


def test_partial_verdict_is_yielded():
    """A timeout during the baseline or the direct fix can then still report that the reference holds."""
    task = build_task("repair")
    assert list(iter_verdicts(task, solve(task, 10), 60)) == [*[Verdict(is_reference_confirmed=True)] * 2, CONFIRMED]


def test_timeout_confirms_nothing():
    task = build_task("plan")
    assert get_verdict(task, solve(task, 10), 0) == Verdict()


@pytest.mark.parametrize("kind", FIELDS_BY_KIND)
def test_huge_costs_never_contradict(kind):
    """Floating-point error may leave a true record unconfirmed, but must not fail it."""
    task = build_task(kind, wages=(MAX_MONEY - 1, MAX_MONEY))
    assert get_verdict(task, solve(task, 10)).contradiction is None


@pytest.mark.parametrize("lengths", [(450, 600), (240, 390, 450), (301, 390, 450, 510)])
@pytest.mark.parametrize("max_minutes", [960, 1500, 2000])
def test_cuts_exclude_no_week(lengths, max_minutes):
    inequalities = list_count_inequalities(lengths, 5, max_minutes)
    assert inequalities
    for counts in product(range(6), repeat=len(lengths)):
        if sum(counts) <= 5 and sumprod(counts, lengths) <= max_minutes:
            assert all(sumprod(counts, weights) <= limit for weights, limit in inequalities)


@pytest.mark.parametrize(("zone", "start"), [("Europe/London", "2027-10-25"), ("America/Nuuk", "2025-03-24")])
def test_times_match_zoneinfo(zone, start):
    """Both models read the task's offsets, so this checks those against the time-zone database."""
    task = replace(build_task("plan"), start=dt.date.fromisoformat(start), timezone=zone, utc_offsets=())
    differences = {
        convert_to_utc(task, date, f"{hour:02}:30") * 60
        - dt.datetime.combine(date, dt.time(hour, 30), ZoneInfo(zone)).timestamp()
        for date, hour in product(task.dates, range(24))
    }
    assert len(differences) == 1
