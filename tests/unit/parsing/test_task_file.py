"""A task file in any accepted notation gives the same task, and an invalid one gives its location and cause."""

import datetime as dt
import json
from typing import Literal

import pytest
from msgspec.structs import replace

from rota_assets.core.errors import InputError
from rota_assets.core.limits import MAX_FILE_BYTES
from rota_assets.parsing.datetimes import parse_clock_time
from rota_assets.parsing.task_file import parse_task, read_task, validate_task
from rota_assets.world.rules import BaseRule
from rota_assets.world.units import ClockTime, ShiftId
from rota_assets.world.zones import compute_utc_offsets
from tests.support.projects import load_case

SHOP, WEEK = json.dumps(load_case("shop")), json.dumps(load_case("repair-week"))


def replace_once(text, old, new):
    assert old in text
    return text.replace(old, new, 1)


@pytest.mark.parametrize(
    ("original", "old", "new"),
    [
        (SHOP, '{"id"', '\ufeff{\r\n"ID"'),
        (SHOP, '"2027-01-04"', '"2027/1/4"'),
        (SHOP, '"2027-01-04"', '"Mon 4 Jan 2027"'),
        (SHOP, '"2027-01-04"', '"January 4th, 2027"'),
        (SHOP, '"2027-01-04"', '"04.01.2027"'),
        (SHOP, '"2027-01-04"', '"2027-01-04T00:00:00"'),
        (SHOP.replace("late", "sp\u00e4t"), '"first": "sp\u00e4t"', '"first": "spa\u0308t"'),
        (SHOP, '"08:00"', '"8:00"'),
        (SHOP, '"08:00"', "8"),
        (SHOP, '"20:00"', "2000"),
        (SHOP, '"20:00"', '"8 pm"'),
        (SHOP, '"14:00"', '"14:00:00"'),
        (SHOP, '"wage": 16', '"Wage": "16", "skills": null'),
        (SHOP, '"wage": 16', '"wage": 16.0'),
        (SHOP, '"first": "late"', '"first": " Late"'),
        (SHOP, "max_shifts_per_week", "Max shifts per week"),
        (WEEK, "Europe/Vienna", "europe/vienna"),
        (WEEK, '"requires": ["nights"]', '"requires": ["Nights"]'),
        (WEEK, "2027-02-04T14:00", "2027-02-04 14:00:00"),
        (WEEK, '"2027-02-01": {"early": ["Femi"', '"1 Feb 2027": {"Early": ["FEMI"'),
    ],
    ids=lambda value: value[:20],
)
def test_equivalent_notation(project, original, old, new):
    """Letter case, date and time notations and numeric strings do not change the task."""
    assert read_task(project.write_file("task.json", replace_once(original, old, new))) == parse_task(
        json.loads(original)
    )


@pytest.mark.parametrize(
    ("original", "old", "new", "message"),
    [
        (SHOP, '"wage": 14', '"wgae": 14', "staff[1]: unknown key 'wgae'; did you mean 'wage'?"),
        (SHOP, '"limit": 5', '"limit": 5, "staf": []', "rules[1]: unknown key 'staf'"),
        (SHOP, '"wage": 14', '"wage": 14.5', "staff[1].wage: expected `int`, got `float`"),
        (SHOP, '"wage": 14', '"wage": -1', "staff[1].wage: expected `int` >= 0"),
        (SHOP, '"wage": 14', '"wage": NaN', "staff[1].wage"),
        (SHOP, '"wage": 14', '"wage": 14, "wage": 15', "duplicate key 'wage'"),
        (SHOP, '"days": 7, ', "", "missing required field `days`"),
        (SHOP, '"days": 7', '"days": 100000', "days: expected `int` <= 731"),
        (SHOP, "2027-01-05", "2027-02-30", "staff[1].unavailable[0]: '2027-02-30' is not a valid date"),
        (SHOP, "2027-01-05", "05/01/2027", "could be 2027-01-05 or 2027-05-01"),
        (SHOP, "2027-01-04", "9999-12-31", "not between 1970 and 2999"),
        (SHOP, '"08:00"', "9999", "shifts[0].start: '9999' is not a clock time"),
        (SHOP, '"08:00"', '"25:00"', "shifts[0].start: '25:00' is not a clock time"),
        (SHOP, '"end": "14:00"', '"end": "14:00", "break_minutes": 360', "no working time left"),
        (SHOP, '"Ben"', '"Ana"', "staff: duplicate id 'Ana'"),
        (SHOP, '"Ben"', '"B\\ud800"', "control character"),
        (SHOP, '"then": "early"', '"then": "dawn"', "rules[0].then: unknown shift 'dawn'"),
        (SHOP, '"limit": 5', '"limit": 5, "staff": ["Anna"]', "unknown staff member 'Anna'; did you mean 'Ana'?"),
        (SHOP, "max_shifts_per_week", "max_shifts", "rules[1]: unknown kind 'max_shifts'"),
        (SHOP, '"date": "2027-01-09", ', "", "two rows for 'early' on every day"),
        (SHOP, '"date": "2027-01-09"', '"date": "2028-01-09"', "demand[2].date: 2028-01-09 is outside the horizon"),
        (SHOP, "]}", "]", "line 1, column"),
        (SHOP, '"days": 7', '"days": ' + "[" * 100_000, "nested too deeply"),
        (SHOP, '"days": 7', '"days": 7' + " " * MAX_FILE_BYTES, "larger than the limit of 16 MiB"),
        (WEEK, "Europe/Vienna", "Europe/Viena", "unknown time zone 'Europe/Viena'; did you mean 'Europe/Vienna'?"),
        (WEEK, "Europe/Vienna", "../../etc/passwd", "unknown time zone"),
        (WEEK, "T14:00", "T14:00+01:00", "has a UTC offset"),
        (WEEK, '"contract_minutes": 3150, ', "", "Ada has no `contract_minutes`"),
        (WEEK, '"id": "agency-care"', '"id": "Ada"', "repair.agency: duplicate id 'Ada'"),
        (
            WEEK,
            '"agency": [',
            '"agency": [{"id": "agency-care", "price": 1, "per_day": 1}, ',
            "duplicate id 'agency-care'",
        ),
        (WEEK, '["Femi", "Gus"]', '["Femi", "agency-care"]', "unknown staff member 'agency-care'"),
    ],
    ids=lambda value: value[:20],
)
def test_invalid_task_message(project, original, old, new, message):
    """The command exits with status 2, and names the file, the location and the cause."""
    project.write_file("task.json", replace_once(original, old, new))
    result = project.run_cli("solve", "task.json", "--json")
    assert (result.status, result.out) == (2, "")
    assert result.err.startswith("rota: task.json: ")
    assert message in result.err


def test_unreadable_file_message(project):
    (project.root / "old.json").write_bytes(SHOP.replace("Ana", "Zoë").encode("cp1252"))
    assert project.run_cli("solve", "old.json")[::2] == (
        2,
        "rota: old.json: line 1 is not UTF-8 text; save the file as UTF-8\n",
    )
    assert project.run_cli("solve", "none.json")[::2] == (2, "rota: none.json: no such file or directory\n")


def test_clock_time_notations():
    texts = ["0800", "8.30", "12 am", "12:15 p.m.", "24:00", "7h30"]
    assert [parse_clock_time(text) for text in texts] == ["08:00", "08:30", "00:00", "12:15", "00:00", "07:30"]


@pytest.mark.parametrize(("start", "since"), [("2027-03-27", "2027-03-28T03:00"), ("2027-10-30", "2027-10-31T03:00")])
def test_offset_at_clock_change(start, since):
    """A skipped or repeated clock time keeps the offset from before the change."""
    task = parse_task(load_case("shop") | {"start": start, "days": 1, "demand": [], "timezone": "Europe/Vienna"})
    assert task.utc_offsets == compute_utc_offsets("Europe/Vienna", task.start, 1)
    assert task.utc_offsets[1].since == since
    assert "utc_offsets" not in task.to_file_fields()


def parse_with_times(start, end):
    task = load_case("shop")
    task["shifts"][1] |= {"start": start, "end": end}
    return parse_task(task)


@pytest.mark.parametrize("start", ["24:00", "24:00:00", "24.00", "24h00", "2400", 2400, 24])
def test_start_at_24_is_rejected(start):
    with pytest.raises(InputError, match=r'shifts\[1\]\.start: .* is on the next date.* write "00:00"'):
        parse_with_times(start, "06:00")


def test_other_midnights_are_accepted():
    assert parse_with_times("16:00", "24:00") == parse_with_times("16:00", "00:00")
    assert parse_with_times("12 am", "06:00").shifts[1].start == "00:00"


class ExampleRule(BaseRule, tag="example", frozen=True):
    """A rule kind that the parser has no code for."""

    before: ShiftId
    alternatives: tuple[ShiftId, ...] | None = None
    mode: Literal["strict"] = "strict"
    cutoff: ClockTime = "12:00"
    deadline: dt.date | None = None


class TimedRule(BaseRule, tag="timed", frozen=True):
    requires_clock_times = True


def validate_rule(rule):
    return validate_task(replace(parse_task(load_case("repair-week")), rules=(rule,))).rules[0]


def test_new_rule_names_are_resolved():
    """A field's type determines whether it refers to shifts."""
    rule = ExampleRule("EARLY", ("Late", "late"), deadline=dt.date(2027, 2, 2), staff=("femi",))
    expected = ExampleRule("early", ("late",), deadline=rule.deadline, staff=("Femi",))
    assert validate_rule(rule) == expected
    with pytest.raises(InputError, match=r"rules\[0\]\.before: unknown shift 'dawn'"):
        validate_rule(ExampleRule("dawn"))


def test_new_rule_requires_times():
    task = parse_task(load_case("shop") | {"shifts": [{"id": "day", "minutes": 60}], "demand": [], "rules": []})
    with pytest.raises(InputError, match="`timed` needs clock times"):
        validate_task(replace(task, rules=(TimedRule(),)))
