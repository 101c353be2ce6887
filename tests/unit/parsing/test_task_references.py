"""A task's history, periods, roles, filters, notes and ranges are resolved, or refused with their path."""

import pytest

from rota_assets.core.errors import InputError
from rota_assets.core.limits import MAX_NAME_LENGTH, MAX_NOTE_LENGTH, MAX_STAFF
from rota_assets.parsing.task_file import parse_task
from rota_assets.world.task import Demand, Period, Premium, ShiftFilter

ANA = {"id": "Ana", "wage": 1, "skills": ["Lead"]}
EARLY, LATE = {"id": "early", "minutes": 480}, {"id": "late", "minutes": 480}
ROLE_SHIFTS = [EARLY | {"role": "lead"}, EARLY | {"role": "nurse"}, LATE]
DAY = {"id": "day", "shifts": ["early", "late"]}
PRICES = {"under": 1, "over": 1}


def parse_fields(**fields):
    return parse_task(
        {"id": "t", "start": "2027-01-04", "days": 2, "shifts": [EARLY, LATE], "staff": [ANA], "demand": []} | fields
    )


def test_history_is_normalized():
    """Its dates are sorted, and a person may have two shifts on one of them."""
    history = parse_fields(history={"3 Jan 2027": {"EARLY": ["ana"], "late": ["Ana"]}, "2027-01-02": {}}).history
    assert list(history.items()) == [("2027-01-02", {}), ("2027-01-03", {"early": ["Ana"], "late": ["Ana"]})]


def test_roles_extend_ids():
    """A role takes the staff's spelling of the skill, and every demand row of its shift requires it."""
    task = parse_fields(shifts=ROLE_SHIFTS, demand=[{"shift": "Early/lead", "count": 1}])
    assert [shift.id for shift in task.shifts] == ["early/Lead", "early/nurse", "late"]
    assert task.demand == (Demand("early/Lead", 1, requires=("Lead",)), Demand("early/nurse", 0, requires=("nurse",)))


def test_period_shifts_have_no_limit():
    demand = [{"shift": "DAY", "count": 1, "max_count": 2}, {"shift": "late", "count": 1}]
    task = parse_fields(periods=[{"id": "day", "shifts": ["Early", "early", "late"]}], demand=demand)
    assert task.periods == (Period("day", ("early", "late")),)
    assert task.demand == (Demand("day", 1, max_count=2), Demand("late", 1), Demand("early", 0, max_count=MAX_STAFF))


def test_filters_are_normalized():
    """An empty list, which matches no shift, stays distinct from an absent one."""
    task = parse_fields(
        shifts=ROLE_SHIFTS,
        staff=[ANA | {"unavailable_shifts": [{"shifts": ["EARLY"], "weekdays": ["wednesday"]}, {"shifts": []}]}],
        premiums=[{"percent": 30, "shifts": ["early/NURSE"]}],
    )
    assert task.staff[0].unavailable_shifts == (
        ShiftFilter(shifts=("early",), weekdays=("Wed",)),
        ShiftFilter(shifts=()),
    )
    assert task.premiums == (Premium(30, shifts=("early/nurse",)),)


def test_notes_have_one_line():
    task = parse_fields(notes=" Twelve\nbeds.\t", staff=[ANA | {"notes": "A\r\n\r\nstudent."}])
    assert (task.notes, task.staff[0].notes) == ("Twelve beds.", "A student.")


def test_resolution_is_idempotent():
    """`rota import` writes a resolved task, which is then read again."""
    task = parse_fields(shifts=ROLE_SHIFTS, periods=[DAY], history={"2027-01-03": {"early/lead": ["Ana"]}})
    assert parse_task(task.to_file_fields()) == task


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"history": {"2027-01-04": {}}}, "history.2027-01-04: the history must end on 2027-01-03"),
        ({"history": {"2027-01-02": {}}}, "history: 2027-01-03 is missing"),
        ({"history": {"2027-01-01": {}, "2027-01-03": {}}}, "history: 2027-01-02 is missing"),
        ({"history": {"2027-01-03": {}, "3 Jan 2027": {}}}, "history: duplicate key '2027-01-03'"),
        ({"history": {"2027-01-03": {"erly": []}}}, "history.2027-01-03: unknown shift 'erly'"),
        ({"history": {"2027-01-03": {"early": ["Bob"]}}}, "history.2027-01-03: unknown staff member 'Bob'"),
        ({"history": {"2027-01-03": {"early": ["Ana", "ana"]}}}, "history.2027-01-03: duplicate staff member 'Ana'"),
        ({"history": {"2027-01-03": {"early": []}}, "shifts": ROLE_SHIFTS}, "history.2027-01-03: unknown shift"),
        ({"periods": [DAY | {"id": "late"}]}, "periods: duplicate id 'late'"),
        ({"periods": [DAY | {"id": "early"}], "shifts": ROLE_SHIFTS}, "periods: duplicate id 'early'"),
        ({"periods": [DAY | {"shifts": ["night"]}]}, "periods[0].shifts: unknown shift 'night'"),
        ({"periods": [DAY | {"shifts": []}]}, "periods[0].shifts: expected `array` of length >= 1"),
        (
            {"periods": [DAY], "demand": [{"shift": "day", "count": 1, "requires": ["lead"]}]},
            "demand[0].requires: 'day' is a period",
        ),
        ({"shifts": [*ROLE_SHIFTS, EARLY]}, "shifts: duplicate id 'early'"),
        ({"shifts": [*ROLE_SHIFTS, EARLY | {"role": "LEAD"}]}, "shifts: duplicate id 'early/Lead'"),
        ({"shifts": [EARLY | {"role": "x" * MAX_NAME_LENGTH}]}, "shifts[0].id: expected a name of at most"),
        ({"shifts": ROLE_SHIFTS, "demand": [{"shift": "early", "count": 1}]}, "demand[0].shift: unknown shift 'early'"),
        ({"premiums": [{"percent": 1, "shifts": ["night"]}]}, "premiums[0].shifts: unknown shift 'night'"),
        ({"premiums": [{"percent": 1, "weekdays": ["Son day"]}]}, "premiums[0].weekdays[0]: unknown weekday"),
        ({"premiums": [{"percent": 1001}]}, "premiums[0].percent: expected `int` <= 1000"),
        (
            {"staff": [ANA | {"unavailable_shifts": [{}, {"shifts": ["night"]}]}]},
            "staff[0].unavailable_shifts[1].shifts: unknown shift 'night'",
        ),
        ({"staff": [ANA | {"declines": ["2027-01-04"]}]}, "staff[0].declines: requires the task's `repair`"),
        ({"notes": "x" * (MAX_NOTE_LENGTH + 1)}, "notes: expected `str` of length <= 4000"),
        ({"staff": [ANA | {"notes": "a\x1b[2J"}]}, "staff[0].notes: 'a\\x1b[2J' has the control character U+001B"),
        ({"demand": [{"shift": "late", "count": 2, "max_count": 1}]}, "demand[0]: expected `min_count` <= `count`"),
        ({"demand": [{"shift": "late", "count": 2, "min_count": 1}]}, "demand[0]: `min_count` requires the task's"),
        (
            {"demand": [{"shift": "late", "count": 1, "min_count": 2}], "cover_prices": PRICES},
            "demand[0]: expected `min_count` <= `count`",
        ),
    ],
    ids=lambda value: value[:50] if isinstance(value, str) else "",
)
def test_error_has_path(fields, message):
    with pytest.raises(InputError) as error:
        parse_fields(**fields)
    assert str(error.value).startswith(message)
