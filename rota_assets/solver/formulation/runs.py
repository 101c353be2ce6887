"""Limits on the length of a run, which is a maximal sequence of dates on which a series of zeros and ones is 1."""

from ...world import rules
from .expressions import ZERO, build_indicator, sum_expressions
from .series import DaySeries
from .variables import StaffVariables, Variables

# A row for each short run takes space that is quadratic in the limit, so a higher limit uses a countdown instead.
MAX_ENUMERATED_LIMIT = 10

type _MinRunRule = rules.MinConsecutiveDays | rules.MinConsecutiveDaysOff
type _MaxRunRule = rules.MaxConsecutiveDays | rules.MaxConsecutiveDaysOff


def add_long_run_breaches(model: Variables, person: StaffVariables, rule: _MaxRunRule, series: DaySeries) -> None:
    """Give `rule` a unit in `model` for each open date of `person` that is beyond the limit of its run in `series`."""
    for day in range(max(person.first_open_day, series.first_day + rule.limit), series.end_day):
        model.add_breach(rule, [series.sum_days(day - rule.limit, day)], rule.limit)


def limit_work_runs(model: Variables, person: StaffVariables, rule: rules.MaxConsecutiveDays) -> None:
    """Add the rows of the hard `rule` for `person` to `model`, tightened by the person's weekly and weekend limits."""
    series, window_days = model.get_work_series(person, rule.shifts), rule.limit + 1
    for day in range(max(person.first_open_day, series.first_day + rule.limit), series.end_day):
        first_day, off_flags = day - rule.limit, []
        if first_day >= person.first_open_day:  # the past may exceed the other limits
            # The row is redundant if the window has more dates in one week than the weekly limit allows.
            last_week_days = min((day - model.timetable.mondays[0]) % 7 + 1, window_days)
            if max(last_week_days, min(window_days - last_week_days, 7)) > person.max_week_shifts:
                continue
            # A weekend off frees two dates of the window where the rule needs one, so its flag lifts the row.
            off_flags = [flag for monday, flag in person.weekends_off.items() if first_day <= monday + 5 < day]
        if (total := series.sum_days(first_day, day)).upper_bound > rule.limit:
            if off_flags:
                total = sum_expressions([total, *(build_indicator([flag]) for flag in off_flags)])
            model.program.add_upper_limit(total, rule.limit)


def add_short_run_breaches(model: Variables, person: StaffVariables, rule: _MinRunRule, series: DaySeries) -> None:
    """Give `rule` a unit in `model` for each date that a run in `series` lacks, if an open date of `person` ends it."""
    if rule.limit > MAX_ENUMERATED_LIMIT:
        _add_countdown(model, person, rule, series)
        return
    for next_day in range(person.first_open_day, series.end_day):
        for length in range(1, min(rule.limit, next_day - series.first_day)):
            first_day = next_day - length
            borders = [series.get_day(day).negate_terms() for day in (first_day - 1, next_day)]
            total = sum_expressions([series.sum_days(first_day, next_day - 1), *borders])
            model.add_breach(rule, [total], length - 1, rule.limit - length)


def _add_countdown(model: Variables, person: StaffVariables, rule: _MinRunRule, series: DaySeries) -> None:
    """Track the dates that the current run lacks, which are its units if the next date ends it."""
    lacking, max_lacking = ZERO, rule.limit - 1
    for day in range(series.first_day + 1, series.end_day):
        previous, current = (series.get_day(day + offset).scale_terms(max_lacking) for offset in (-1, 0))
        if day >= person.first_open_day:
            model.add_breach(rule, [sum_expressions([lacking, current.negate_terms()])], 0)
        on_start = sum_expressions([current, previous.negate_terms()])
        on_continuation = sum_expressions([lacking, current]).add_constant(-rule.limit)
        lacking = model.program.define_maximum([on_start, on_continuation])
