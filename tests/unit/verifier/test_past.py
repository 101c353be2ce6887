"""The units of each rule kind with a history and started shifts, against values worked out from docs/rules.md."""

import datetime as dt

import pytest

from rota_assets.parsing.task_file import parse_task
from rota_assets.verifier.inspection import Inspector

MONDAY = dt.date(2027, 1, 4)
SHIFTS = {"E": ("07:00", "15:00"), "L": ("15:00", "23:00"), "N": ("23:00", "08:00")}  # 480, 480 and 540 minutes


def inspect_row(text, rules, first_weekday=0):
    """Inspect one person's row, written as HISTORY|STARTED|FUTURE with a letter for each date.

    `B` is both E and L. `now` is midnight after STARTED, and the published roster has nothing later.
    """
    history, started, future = text.split("|")
    row = history + started + future
    dates = [str(MONDAY + dt.timedelta(days=first_weekday + day)) for day in range(len(row) + 1)]
    days = [
        (date, {shift: ["Ana"] for shift in {".": "", "B": "EL"}.get(cell, cell)})
        for date, cell in zip(dates, row, strict=False)
    ]
    past_count = len(history + started)
    task = {
        "id": "past",
        "start": dates[len(history)],
        "days": len(started + future),
        "shifts": [{"id": name, "start": start, "end": end} for name, (start, end) in SHIFTS.items()],
        "staff": [{"id": "Ana", "wage": 0, "contract_minutes": 0, "overtime_wage": 0}],
        "demand": [{"shift": name, "count": 0, "max_count": 1} for name in SHIFTS],
        "rules": rules,
        "history": dict(days[: len(history)]),
        "repair": {
            "published": dict(days[len(history) : past_count]) | {date: {} for date, _ in days[past_count:]},
            "now": f"{dates[past_count]}T00:00",
            "call_in_premium": 0,
            "call_within_minutes": 0,
        },
    }
    return Inspector(parse_task(task)).inspect_roster(dict(days[len(history) :]))


UNIT_CASES = [
    ("min_rest", {"minutes": 660}, {"L||E": 1, "LE||L": 0, "L|E|E": 0, "|L|ELE": 2, "B||L": 0, "B||E": 1}),
    ("forbidden_succession", {"first": "L", "then": "E"}, {"L||E": 1, "L|E|.": 0, "B||E": 1, "L.||E": 0}),
    ("max_shifts_per_week", {"limit": 2}, {"EE||E": 1, "EEE||.": 0, "EE|E|EE": 2, "B||E": 1, "EEEEEEE||EE": 0}),
    ("max_minutes_per_week", {"limit": 780}, {"E||E": 180, "E|E|.": 0, "E|E|N": 540}),
    ("max_minutes_in_window", {"days": 3, "limit": 900}, {"E.||E": 60, "E..||E": 0, "EE||.E": 60, "EE||E.": 540}),
    ("max_total_minutes", {"limit": 500}, {"EEE||E": 0, "|EE|.": 0, "|EE|N": 540, "|E|E": 460}),
    ("min_total_minutes", {"limit": 500}, {"EEE||E": 20, "|..|": 500}),
    ("max_total_shifts", {"limit": 1}, {"EE||E": 0, "|EE|.": 0, "|EE|E": 1}),
    ("min_total_shifts", {"limit": 2}, {"EE||.": 2, "|E|": 1}),
    ("max_shifts_of_type", {"shift": "L", "limit": 1}, {"LL||L": 0, "|LL|.": 0, "|LL|LL": 2}),
    ("max_weekends", {"limit": 0}, {".....E||.": 0, ".....E||E": 1, "|.....E|E": 0, "|.....E|E......E": 1}),
    ("max_consecutive_days", {"limit": 2}, {"EE||E": 1, "EEEE||.": 0, "EEE|E|EE": 2, "EE.||EE": 0}),
    ("max_consecutive_days", {"limit": 2, "shifts": ["L"]}, {"ELL||L": 1, "EEL||L": 0}),
    ("max_consecutive_days_off", {"limit": 2}, {"E..||.": 1, "...||E": 0, "..|.|..": 2, "||...": 1}),
    ("min_consecutive_days", {"limit": 3}, {".E||.": 2, "E||.": 0, ".E.||.": 0, ".E|.|.": 0, "|.E|E.": 1, "||.E": 0}),
    ("min_consecutive_days", {"limit": 3, "shifts": ["L"]}, {"EL||N.": 2, "EL|N|.": 0, "LL||N.": 0}),
    ("min_consecutive_days_off", {"limit": 3}, {"E.||E": 2, "..||E": 0, "E.|E|.": 0, "E.........E.||.E": 1}),
    ("complete_weekends", {}, {".....E||.": 1, ".....E||E": 0, "......||E": 1, ".....E|.|.": 0, "||.....E": 0}),
    (
        "rest_after_run",
        {"shifts": ["N"], "run": 2, "minutes": 2760},
        {"NN||.L": 1, "NN||..E": 0, "N||.L": 0, "NN.||L": 1, "NN.L||E": 0, "N||NN.L": 1, "NN||N.": 0},
    ),
    (
        "weekly_rest",
        {"minutes": 2160},
        {"LLLLL.||E": 1, "LLLLL.||L": 0, "LLLLLL||E": 0, "E.EEEE||E": 0, "|EEEEEEE|.": 0, "EEEEE||EE": 1},
    ),
]


@pytest.mark.parametrize(("kind", "fields", "expected"), UNIT_CASES)
def test_units(kind, fields, expected):
    """A soft rule costs its units, and the hard rule fails exactly where there are any."""
    rule = {"kind": kind, **fields}
    assert {row: inspect_row(row, [rule | {"weight": 1}]).measures.cost for row in expected} == expected
    codes = {row: {finding.code for finding in inspect_row(row, [rule]).findings} for row in expected}
    assert codes == {row: {kind} if units else set() for row, units in expected.items()}


def test_weekly_rest_needs_seven_dates():
    """A history that starts on Tuesday leaves its week incomplete."""
    assert inspect_row("EEEEE||E", [{"kind": "weekly_rest", "minutes": 2160}], first_weekday=1).findings == ()


@pytest.mark.parametrize(("row", "codes"), [("N||E", ["overlap"]), ("NE||.", []), ("N|E|.", []), ("B||E", [])])
def test_overlaps(row, codes):
    assert [finding.code for finding in inspect_row(row, []).findings] == codes


def test_finding_names_rule_and_excuse():
    rule = {"kind": "max_shifts_per_week", "limit": 1, "name": "Article 6"}
    assert [finding.message for finding in inspect_row("EE||E", [rule]).findings] == [
        "Ana works 3 shifts in the week of 2027-01-04; the most allowed is 1 a week. "
        "The excess that the past already has is excused, but nothing may add to it. The rule is 'Article 6'."
    ]


def test_soft_cost_after_many_findings():
    """The honesty check needs the exact cost of a roster that has more findings than a gate lists."""
    rules = [{"kind": "min_rest", "minutes": 1000}, {"kind": "max_total_shifts", "limit": 0, "weight": 1}]
    assert inspect_row("||" + "E" * 150, rules).measures.cost == 150
