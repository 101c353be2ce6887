"""Describe which breaches the past excuses."""

from collections.abc import Iterator

from ...verifier.inspection import Inspector
from ...verifier.rules import GROUP_CHECKS, RULE_CHECKS
from ...verifier.staff_evaluator import StaffEvaluator
from ...verifier.staff_schedule import build_schedule
from ...world import rules
from .context import PromptContext

# The sentence for each rule kind whose excuse depends on decided dates.
_DECIDED_DATE_KEYS: dict[type[rules.BaseRule], str] = {
    rules.MinConsecutiveDays: "past.short_run",
    rules.MinConsecutiveDaysOff: "past.short_run",
    rules.CompleteWeekends: "past.split_weekend",
    rules.MaxConsecutiveDaysOff: "past.long_break",
}
_NEVER_EXCUSED = (rules.MinTotalMinutes, rules.MinTotalShifts, rules.MaxSpread)


def describe_excused_past(context: PromptContext) -> Iterator[str]:
    """Yield the lines about the excused past, if the task of `context` has a history or a started breach."""
    render, task = context.render, context.task
    has_started = "started" in context.conditions
    if task.history:
        past_key = "past.history_and_started" if has_started else "past.history"
    elif has_started and render.has_template("past.started") and _has_started_breach(context.inspector):
        past_key = "past.started"
    else:
        return
    yield render("past.heading", past=render(past_key))
    yield render("past.general")
    if any(isinstance(rule, _NEVER_EXCUSED) for rule in task.rules):
        yield render("past.never")
    if keys := dict.fromkeys(_DECIDED_DATE_KEYS[type(rule)] for rule in task.rules if type(rule) in _DECIDED_DATE_KEYS):
        yield from map(render, keys)
        yield render("past.decided_by_start" if has_started else "past.decided_by_history")


def _has_started_breach(inspector: Inspector) -> bool:
    """Return whether the started shifts alone have a breach that is excused. If not, no roster has one."""
    evaluators = inspector.staff_evaluators
    for rule in inspector.task.rules:
        if (check := GROUP_CHECKS.get(type(rule))) and not isinstance(rule, _NEVER_EXCUSED):
            slots = {name: evaluator.started_slots for name, evaluator in evaluators.items() if rule.binds_staff(name)}
            if any(check(rule, slots, inspector.timetable)):
                return True
    return any(map(_has_own_started_breach, evaluators.values()))


def _has_own_started_breach(evaluator: StaffEvaluator) -> bool:
    timetable = evaluator.timetable
    # With no date decided, the checks also yield the breaches that they would otherwise leave out.
    schedule = build_schedule(evaluator.staff.id, evaluator.staff_history, evaluator.started_slots, 0, timetable)
    decided_dates = set(timetable.dates[: evaluator.first_undecided_day])
    return schedule.min_rest_minutes < 0 or any(
        breach.subject is not None or breach.date in decided_dates
        for _, rule in evaluator.rules
        if not isinstance(rule, _NEVER_EXCUSED)
        for breach in RULE_CHECKS[type(rule)](rule, schedule, timetable)
    )
