"""One encoder for each rule kind, and the rules that are always in force.

An encoder states the rule's units with `Variables.add_limit` or `add_breach`, which serve the hard and the soft form.
For a hard rule it may instead record a limit on the person, if rules are tighter when encoded together. `add_rules`
writes the rows of those limits afterwards. The rest of the formulation only uses the recorded limits to omit or tighten
rows, which stays valid under any additional row, so a new kind needs nothing but its encoder.

Hard rules are encoded first. Encoders run in the order of their definition, so that a later one can omit the cells that
an earlier one has forbidden and the rows that it implies.
"""

from collections.abc import Callable
from itertools import product
from typing import Any

from ...world import rules
from ...world.task import TaskKind
from .blocks import add_blocks
from .expressions import ALWAYS, Expression, build_indicator, sum_expressions
from .rests import add_rest_breaches
from .runs import add_long_run_breaches, add_short_run_breaches, limit_work_runs
from .spacing import add_spacing
from .totals import add_total_limits
from .variables import BlockLimits, StaffVariables, Variables
from .weekly_rest import add_soft_weekly_rest
from .workload import add_week_limits

type Encoder[Rule] = Callable[[Variables, Rule], None]
type StaffEncoder[Rule] = Callable[[Variables, StaffVariables, Rule], None]

ENCODERS: dict[type[rules.BaseRule], Encoder[Any]] = {}


def register_encoder[Rule: rules.BaseRule](rule_type: type[Rule]) -> Callable[[Encoder[Rule]], Encoder[Rule]]:
    """Register the decorated `encode(model, rule)`, which is called once for each rule of `rule_type`."""
    return lambda encode: ENCODERS.setdefault(rule_type, encode)


def register_staff_encoder[Rule: rules.BaseRule](
    rule_type: type[Rule],
) -> Callable[[StaffEncoder[Rule]], Encoder[Rule]]:
    """Register the decorated `encode(model, person, rule)`, called for each person whom a `rule_type` binds."""

    def wrap_encoder(encode: StaffEncoder[Rule]) -> Encoder[Rule]:
        @register_encoder(rule_type)
        def encode_for_bound_staff(model: Variables, rule: Rule) -> None:
            for person in model.list_bound_staff(rule):
                encode(model, person, rule)

        return encode_for_bound_staff

    return wrap_encoder


def add_rules(model: Variables) -> None:
    """Add the rows of all rules of the task to `model`, including those that are always in force."""
    program, timetable, rule_types = model.program, model.timetable, list(ENCODERS)
    for rule in sorted(model.task.rules, key=lambda rule: (rule.weight is not None, rule_types.index(type(rule)))):
        ENCODERS[type(rule)](model, rule)
    # Count variables break the symmetry between dates. A repair prices each change, so it has no such symmetry, and
    # the columns of branch and price have integer counts already.
    add_counts = model.task.kind is TaskKind.PLAN and not model.uses_branch_and_price
    for person in model.people:
        for monday in timetable.mondays:
            person.shift_capacity[monday] = add_week_limits(program, timetable, person, monday, add_counts=add_counts)
        add_total_limits(program, timetable, person)
        if person.blocks != BlockLimits():
            add_blocks(model, person)
    add_spacing(model)
    for agency, cells in model.bookings:
        for day in range(timetable.day_count):
            if len(day_cells := [cells[slot] for slot in timetable.get_slots(day) if cells[slot]]) > 1:
                program.add_row(dict.fromkeys(day_cells, 1), upper=agency.per_day)


@register_staff_encoder(rules.MinRest)
def encode_min_rest(model: Variables, person: StaffVariables, rule: rules.MinRest) -> None:
    if rule.weight is not None:
        add_rest_breaches(model, person, rule)
        return
    person.spacing = person.spacing._replace(rest_minutes=max(person.spacing.rest_minutes, rule.minutes))
    if person.past:
        rest_end = person.past[-1].end + rule.minutes
        model.forbid_slots(person, [slot for slot, start in enumerate(model.timetable.starts) if start < rest_end])


@register_encoder(rules.ForbiddenSuccession)
def encode_forbidden_succession(model: Variables, rule: rules.ForbiddenSuccession) -> None:
    timetable = model.timetable
    first_shifts, next_shifts = timetable.select_shifts([rule.first]), timetable.select_shifts([rule.then])
    pairs = frozenset(product(first_shifts, next_shifts))
    for person in model.list_bound_staff(rule):
        open_days = range(person.first_open_day, timetable.day_count)
        if rule.weight is not None:
            before, after = model.get_work_series(person, [rule.first]), model.get_work_series(person, [rule.then])
            for day in open_days:
                model.add_breach(rule, [sum_expressions([before.get_day(day - 1), after.get_day(day)])], 1)
            continue
        person.spacing = person.spacing._replace(successions=person.spacing.successions | pairs)
        for day in open_days[:1]:
            if any(shift.shift in first_shifts for shift in person.list_past_shifts(day - 1, day - 1)):
                model.forbid_slots(person, [day * timetable.shift_count + shift for shift in next_shifts])


@register_staff_encoder(rules.MaxShiftsOfType)
def encode_max_shifts_of_type(model: Variables, person: StaffVariables, rule: rules.MaxShiftsOfType) -> None:
    timetable = model.timetable
    shifts = timetable.select_shifts([rule.shift])
    slots = [slot for shift in shifts for slot in range(shift, len(person.cells), timetable.shift_count)]
    if rule.weight is None and not rule.limit:
        model.forbid_slots(person, slots)
    else:
        model.add_limit(rule, model.count_shifts(person, [rule.shift]), rule.limit)


@register_staff_encoder(rules.MinTotalShifts)
def encode_min_total_shifts(model: Variables, person: StaffVariables, rule: rules.MinTotalShifts) -> None:
    model.add_breach(rule, [model.count_shifts(person).negate_terms()], -rule.limit)


@register_staff_encoder(rules.MaxTotalShifts)
def encode_max_total_shifts(model: Variables, person: StaffVariables, rule: rules.MaxTotalShifts) -> None:
    model.add_limit(rule, model.count_shifts(person), rule.limit)


@register_staff_encoder(rules.MinTotalMinutes)
def encode_min_total_minutes(model: Variables, person: StaffVariables, rule: rules.MinTotalMinutes) -> None:
    if rule.weight is None:
        person.min_total_minutes = max(person.min_total_minutes, rule.limit)
    else:
        minutes = model.build_load_series(person, in_minutes=True).sum_horizon()
        model.add_breach(rule, [minutes.negate_terms()], -rule.limit)


@register_staff_encoder(rules.MaxTotalMinutes)
def encode_max_total_minutes(model: Variables, person: StaffVariables, rule: rules.MaxTotalMinutes) -> None:
    if rule.weight is not None:
        model.add_limit(rule, model.build_load_series(person, in_minutes=True).sum_horizon(), rule.limit)
    elif person.max_total_minutes is None or rule.limit < person.max_total_minutes:
        person.max_total_minutes = rule.limit


@register_staff_encoder(rules.MinConsecutiveDays)
def encode_min_consecutive_days(model: Variables, person: StaffVariables, rule: rules.MinConsecutiveDays) -> None:
    if rule.weight is None and rule.shifts is None:
        person.blocks.min_work_days = max(person.blocks.min_work_days, rule.limit)
    else:
        add_short_run_breaches(model, person, rule, model.get_work_series(person, rule.shifts))


@register_staff_encoder(rules.MinConsecutiveDaysOff)
def encode_min_days_off(model: Variables, person: StaffVariables, rule: rules.MinConsecutiveDaysOff) -> None:
    if rule.weight is None:
        person.blocks.min_days_off = max(person.blocks.min_days_off, rule.limit)
    else:
        add_short_run_breaches(model, person, rule, model.get_work_series(person).build_complement())


@register_staff_encoder(rules.MaxShiftsPerWeek)
def encode_max_shifts_per_week(model: Variables, person: StaffVariables, rule: rules.MaxShiftsPerWeek) -> None:
    if rule.weight is None:
        person.max_week_shifts = min(person.max_week_shifts, rule.limit)
    else:
        shifts = model.build_load_series(person, in_minutes=False)
        for monday in model.timetable.mondays:
            model.add_limit(rule, shifts.sum_days(monday, monday + 6), rule.limit)


@register_staff_encoder(rules.MaxMinutesPerWeek)
def encode_max_minutes_per_week(model: Variables, person: StaffVariables, rule: rules.MaxMinutesPerWeek) -> None:
    if rule.weight is None:
        person.max_week_minutes = min(person.max_week_minutes, rule.limit)
    else:
        minutes = model.build_load_series(person, in_minutes=True)
        for monday in model.timetable.mondays:
            model.add_limit(rule, minutes.sum_days(monday, monday + 6), rule.limit)


@register_staff_encoder(rules.MaxMinutesInWindow)
def encode_max_minutes_in_window(model: Variables, person: StaffVariables, rule: rules.MaxMinutesInWindow) -> None:
    minutes = model.build_load_series(person, in_minutes=True)
    for day in range(person.first_open_day, model.timetable.day_count):
        model.add_limit(rule, minutes.sum_days(day - rule.days + 1, day), rule.limit)


@register_encoder(rules.WeeklyRest)
def encode_weekly_rest(model: Variables, rule: rules.WeeklyRest) -> None:
    if rule.weight is not None:
        add_soft_weekly_rest(model, rule)
        return
    for person in model.list_bound_staff(rule):
        rests = person.spacing.weekly_rests | {(rule.minutes, rule.whole_day)}
        person.spacing = person.spacing._replace(weekly_rests=rests)


@register_staff_encoder(rules.RestAfterRun)
def encode_rest_after_run(model: Variables, person: StaffVariables, rule: rules.RestAfterRun) -> None:
    add_rest_breaches(model, person, rule)


@register_staff_encoder(rules.MaxWeekends)
def encode_max_weekends(model: Variables, person: StaffVariables, rule: rules.MaxWeekends) -> None:
    """A hard rule has a flag for each weekend off, which `add_spacing` links to the weekend's cells."""
    timetable, program = model.timetable, model.program
    if rule.weight is not None:
        flags = [_add_weekend_flag(model, person, monday + 5) for monday in timetable.mondays]
        model.add_limit(rule, sum_expressions(flags), rule.limit)
        return
    weekends = {monday: person.get_range_cells(timetable.get_slots(monday + 5, 2)) for monday in timetable.mondays}
    mondays = [monday for monday, cells in weekends.items() if cells and ALWAYS not in cells]
    limit = max(rule.limit - sum(ALWAYS in cells for cells in weekends.values()), 0)
    if len(mondays) > limit:
        person.weekends_off = person.weekends_off or {monday: program.add_variable() for monday in mondays}
        program.branch_priority |= dict.fromkeys(person.weekends_off.values(), 1)
        program.add_row(dict.fromkeys(person.weekends_off.values(), 1), lower=len(mondays) - limit)


def _add_weekend_flag(model: Variables, person: StaffVariables, saturday: int) -> Expression:
    """Return whether `person` works on the weekend's dates in the horizon."""
    works = model.get_work_series(person)
    days = [works.get_day(day) for day in (saturday, saturday + 1) if day >= 0]
    flag = model.program.define_maximum(days)
    if flag.terms and flag not in days:
        # Without this row, each schedule with the weekend off would have a duplicate with the flag set.
        model.program.add_upper_limit(sum_expressions([flag, sum_expressions(days).negate_terms()]), 0)
        model.program.branch_priority |= dict.fromkeys(flag.terms, 4 if model.uses_branch_and_price else 1)
        model.register_flag(person, saturday + 1, flag)
    return flag


@register_staff_encoder(rules.CompleteWeekends)
def encode_complete_weekends(model: Variables, person: StaffVariables, rule: rules.CompleteWeekends) -> None:
    timetable, works = model.timetable, model.get_work_series(person)
    for sunday in range(timetable.mondays[0] + 6, timetable.day_count, 7):
        if sunday >= person.first_open_day and sunday > timetable.first_day:
            difference = sum_expressions([works.get_day(sunday - 1), works.get_day(sunday).negate_terms()])
            model.add_breach(rule, [difference], 0)
            model.add_breach(rule, [difference.negate_terms()], 0)


@register_staff_encoder(rules.MaxConsecutiveDays)
def encode_max_consecutive_days(model: Variables, person: StaffVariables, rule: rules.MaxConsecutiveDays) -> None:
    if rule.weight is not None:
        add_long_run_breaches(model, person, rule, model.get_work_series(person, rule.shifts))
    elif rule.shifts is None and (person.blocks != BlockLimits() or model.task.kind is TaskKind.PRICED):
        person.blocks.max_work_days = min(person.blocks.max_work_days, rule.limit)
    else:
        limit_work_runs(model, person, rule)


@register_staff_encoder(rules.MaxConsecutiveDaysOff)
def encode_max_days_off(model: Variables, person: StaffVariables, rule: rules.MaxConsecutiveDaysOff) -> None:
    add_long_run_breaches(model, person, rule, model.get_work_series(person).build_complement())


@register_encoder(rules.NotTogether)
def encode_not_together(model: Variables, rule: rules.NotTogether) -> None:
    timetable, people = model.timetable, model.list_bound_staff(rule)
    for type_id in dict.fromkeys(shift.type_id for shift in model.task.shifts):
        shifts = timetable.select_shifts([type_id])
        for first_slot in range(0, len(timetable.starts), timetable.shift_count):
            flags = [build_indicator([person.cells[first_slot + shift] for shift in shifts]) for person in people]
            model.add_limit(rule, sum_expressions(flags), 1)


@register_encoder(rules.MaxSpread)
def encode_max_spread(model: Variables, rule: rules.MaxSpread) -> None:
    """The lowest count is `ceiling` less the largest shortfall from it, which needs one variable for all people."""
    counts = [model.count_shifts(person, rule.shifts) for person in model.list_bound_staff(rule)]
    if len(counts) > 1:
        ceiling = min(count.upper_bound for count in counts)
        shortfall = model.program.define_maximum([count.negate_terms().add_constant(ceiling) for count in counts])
        model.add_breach(rule, [sum_expressions([count, shortfall]) for count in counts], rule.limit + ceiling)
