"""Each rule alone, hard and soft, on all three sides: at its limit, violated, and violated by unbound staff."""

import datetime as dt

import pytest
from msgspec.structs import replace

from rota_assets.solver.formulation.rules import ENCODERS
from rota_assets.textbook.rules import ROW_BUILDERS
from rota_assets.validation.rule_examples import (
    BOUND_ID,
    EXAMPLE_TASK,
    EXAMPLES,
    Example,
    build_row_roster,
    build_rule_task,
    parse_row,
)
from rota_assets.verifier.rules import GROUP_CHECKS, RULE_CHECKS
from rota_assets.world.rules import RULE_TYPES, WeeklyRest, get_option_defaults
from rota_assets.world.task import Demand, Staff
from tests.support.random_tasks import RULE_KINDS
from tests.support.rule_limits import WEIGHTS, assert_exact_limit, inspect_on_all_sides

MONDAY, SPRING, AUTUMN = "2027-01-04", "2027-03-22", "2027-10-25"  # the last two weeks have a clock change on Sunday

# Optional additions to the rules' own examples: kind, allowed fields, forbidden fields, row and first date.
EDGE_CASES = [
    ("min_rest", {"minutes": 1920}, {"minutes": 1921}, "L.E", MONDAY),
    ("min_rest", {"minutes": 420}, {"minutes": 421}, ".....LE", SPRING),
    ("min_rest", {"minutes": 540}, {"minutes": 541}, ".....LE", AUTUMN),
    ("forbidden_succession", {"first": "L", "then": "L"}, {"first": "E", "then": "E"}, "L.L...EE", MONDAY),
    ("max_shifts_per_week", {"limit": 2}, {"limit": 1}, "EEE", "2027-01-09"),
    ("max_minutes_per_week", {"limit": 930}, {"limit": 929}, "E.....NL", MONDAY),
    ("max_minutes_per_week", {"limit": 420}, {"limit": 419}, ".....N.", SPRING),
    ("max_minutes_per_week", {"limit": 540}, {"limit": 539}, ".....N.", AUTUMN),
    ("max_consecutive_days", {"limit": 3}, {"limit": 2}, ".....ELN.EE", MONDAY),
    ("max_consecutive_days", {"limit": 2, "shifts": ("N",)}, {"limit": 1, "shifts": ("N",)}, "EELNN", MONDAY),
    ("weekly_rest", {"minutes": 2400}, {"minutes": 2401}, "EEE.EEE", MONDAY),
    (
        "weekly_rest",
        {"minutes": 1980},
        {"minutes": 1981},
        "EEEEEE.E",
        MONDAY,
    ),  # the rest counts only until the week ends
    ("weekly_rest", {"minutes": 1920}, {"minutes": 1921}, "EEEEEE.", SPRING),
    ("weekly_rest", {"minutes": 2400}, {"minutes": 2401}, "EEEEE.EEEEEEEEE", "2027-01-02"),  # partial weeks are exempt
    ("weekly_rest", {"minutes": 2370}, {"minutes": 2160, "whole_day": True}, "N.NNNNN", MONDAY),
    ("weekly_rest", {"minutes": 2400, "whole_day": True}, {"minutes": 2401, "whole_day": True}, "EEE.EEE", MONDAY),
    ("weekly_rest", {"minutes": 1440, "whole_day": True}, {"minutes": 1441, "whole_day": True}, "LLLLLL.", SPRING),
    ("weekly_rest", {"minutes": 1560, "whole_day": True}, {"minutes": 1561, "whole_day": True}, "LLLLLL.", AUTUMN),
    ("max_weekends", {"limit": 2}, {"limit": 1}, ".....EE......E....N", MONDAY),
    ("max_weekends", {"limit": 2}, {"limit": 1}, "E.....E", "2027-01-03"),
    ("min_consecutive_days", {"limit": 2}, {"limit": 3}, "E.EL.LLL.E", MONDAY),  # runs at either end are exempt
    ("max_total_minutes", {"limit": 990}, {"limit": 989}, ".....N..E", AUTUMN),
]


def build_template(start):
    return replace(EXAMPLE_TASK, start=dt.date.fromisoformat(start), days=21, utc_offsets=())


@pytest.mark.parametrize("weight", WEIGHTS)
@pytest.mark.parametrize("feature", EXAMPLES)
def test_rule_example(feature, weight):
    assert_exact_limit(EXAMPLES[feature], weight)


@pytest.mark.parametrize("weight", WEIGHTS)
@pytest.mark.parametrize(("kind", "allowed", "forbidden", "row", "start"), EDGE_CASES)
def test_rule_edge_case(kind, allowed, forbidden, row, start, weight):
    row, rule_type = parse_row(row), RULE_KINDS[kind]
    example = Example(row, rule_type(**allowed), rule_type(**forbidden), None, row, ())
    assert_exact_limit(example, weight, build_template(start))


@pytest.mark.parametrize("rule_type", RULE_TYPES)
def test_rule_has_every_part(rule_type):
    """A kind has a check, an encoder, rows, a sentence, and an example for itself and for each optional field."""
    assert (rule_type in RULE_CHECKS) != (rule_type in GROUP_CHECKS)
    assert rule_type in ROW_BUILDERS
    assert rule_type in ENCODERS
    assert rule_type.sentence
    options = {
        example.option: example.forbidden.list_options()
        for example in EXAMPLES.values()
        if type(example.forbidden) is rule_type
    }
    assert options == {None: []} | {name: [name] for name in get_option_defaults(rule_type)}


@pytest.mark.parametrize(("minutes", "codes"), [(7 * 1440, ["weekly_rest"]), (7 * 1440 + 1, [])])
def test_rest_longer_than_week_is_excused(minutes, codes):
    """Even an empty past leaves no such rest, so the result does not depend on whether the person has a history."""
    row = parse_row("E......")
    task = build_rule_task(WeeklyRest(minutes), row, build_template(MONDAY))
    assert [finding.code for finding in inspect_on_all_sides(task, build_row_roster(task, row)).findings] == codes


def test_shift_ids_are_mapped():
    """Parsing resolves a rule's shift ids through `map_shift_ids`, which must find every field that holds one."""
    for example in EXAMPLES.values():
        rule = example.forbidden.map_shift_ids(lambda field, shift_id: shift_id.lower())
        assert rule.list_shift_ids() == [shift_id.lower() for shift_id in example.forbidden.list_shift_ids()]
        assert not any(f"'{shift.id}'" in repr(rule) for shift in EXAMPLE_TASK.shifts)


def inspect_shifts(shifts_by_day, start=MONDAY, requires=(), **staff_fields):
    """Inspect a task without rules, whose demand is exactly the shifts that its one staff member works."""
    staff = (Staff(BOUND_ID, 60, **staff_fields),)
    task = replace(build_template(start), days=len(shifts_by_day), staff=staff)
    shifts = dict(zip(task.dates, (text.strip(".") for text in shifts_by_day), strict=True))
    demand = tuple(Demand(shift, 1, date, requires) for date in shifts for shift in shifts[date])
    roster = {str(date): {shift: [BOUND_ID] for shift in shifts[date]} for date in shifts}
    return inspect_on_all_sides(replace(task, demand=demand), roster)


@pytest.mark.parametrize(
    ("shifts_by_day", "fields", "codes"),
    [
        (["EN"], {}, ["two_shifts"]),
        ("NE", {}, ["overlap"]),
        (".E", {"unavailable": (dt.date(2027, 1, 5),)}, ["unavailable"]),
        ("N.", {"leave": (dt.date(2027, 1, 5),)}, ["leave"]),
        ("L.E", {"leave": (dt.date(2027, 1, 5),)}, []),
        ("E", {"requires": ("first aid",)}, ["missing_skill"]),
        ("N.", {"unavailable": (dt.date(2027, 1, 5),)}, []),  # a shift belongs to the date on which it starts
        ("E", {"requires": ("first aid",), "skills": ("first aid",)}, []),
    ],
)
def test_built_in_rules(shifts_by_day, fields, codes):
    assert [finding.code for finding in inspect_shifts(shifts_by_day, **fields).findings] == codes


@pytest.mark.parametrize(("monday", "hours"), [(MONDAY, 8), (SPRING, 7), (AUTUMN, 9)])
def test_clock_change_alters_pay(monday, hours):
    """The night shift lasts from 23:00 to 07:30 with a 30-minute break, and pays one unit for each minute."""
    inspection = inspect_shifts(".....N", monday)
    assert (inspection.measures.cost, inspection.findings) == (hours * 60, ())
