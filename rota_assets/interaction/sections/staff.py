"""Describe each person: their pay, availability, wishes, history and notes."""

import datetime as dt
from collections.abc import Iterator
from itertools import groupby

from ...world.task import Staff, TaskKind
from ..formatting import format_name, format_names, quote_text
from .context import PromptContext
from .filters import describe_filter


def describe_heading(context: PromptContext) -> str:
    """Return the text that explains the lines of `describe_people` for the task of `context`."""
    render, task, history = context.render, context.task, context.history
    lines = [render("staff.heading"), *context.render_for_features({"supernumerary": "staff.supernumerary_meaning"})]
    if history.listed_day_count:
        listed = render("history.heading", first=history.first_listed_date, last=task.start - dt.timedelta(days=1))
        lines.append(
            f"{listed} {render('history.omitted')}" if history.listed_day_count < len(task.history) else listed
        )
    elif task.history and not history.window_minutes:
        lines.append(render("history.unused"))
    if history.window_minutes:
        lengths = sorted({days for minutes_by_length in history.window_minutes.values() for days in minutes_by_length})
        has_figures = any(any(minutes_by_length.values()) for minutes_by_length in history.window_minutes.values())
        lines.append(render("history.window_heading", days=" or ".join(map(str, lengths)), has_figures=has_figures))
    if any(person.notes for person in task.staff):
        lines.append(render("notes.meaning"))
    return "\n".join(lines)


def describe_people(context: PromptContext) -> dict[str, str]:
    """Return the text about each staff member of the task of `context`, by id."""
    render, task, format_date = context.render, context.task, context.date_format.format_date
    lines = {person.id: list(_describe_terms(context, person)) for person in task.staff}
    wishes = sorted(task.wishes, key=lambda wish: (wish.staff, wish.kind != "for", wish.date, wish.shift))
    for (staff_id, kind), group in groupby(wishes, lambda wish: (wish.staff, wish.kind)):
        texts = (
            render("staff.wish", shift=format_name(row.shift), date=format_date(str(row.date)), weight=row.weight)
            for row in group
        )
        lines[staff_id].append(render(f"staff.{kind}", wishes=", ".join(texts)))
    for person in task.staff:
        if task.history:
            lines[person.id] += _describe_history(context, person.id)
        if person.notes:
            lines[person.id].append(render("notes.staff", notes=quote_text(person.notes)))
    return {staff_id: "\n".join(person_lines) for staff_id, person_lines in lines.items()}


def _describe_terms(context: PromptContext, person: Staff) -> Iterator[str]:
    render, task, format_dates = context.render, context.task, context.date_format.format_dates
    repair_key = "staff.repair_line_with_wage" if task.premiums else "staff.repair_line"
    yield render(
        repair_key if task.kind is TaskKind.REPAIR else "staff.line",
        staff=format_name(person.id),
        wage=person.wage,
        contract=person.contract_minutes,
        overtime=person.overtime_wage,
        skills=format_names(person.skills) or render("none"),
        unavailable=format_dates(person.unavailable) or render("none"),
        has_skills=person.skills,
        has_absences=person.unavailable,
    )
    if person.supernumerary:
        yield render("staff.supernumerary")
    # The last night shift can run into leave on the date after the horizon.
    if leave := [date for date in person.leave if 0 <= (date - task.start).days <= task.days]:
        yield render("staff.leave", dates=format_dates(leave))
    if shifts := [text for row in person.unavailable_shifts if (text := describe_filter(context, row))]:
        yield render("staff.unavailable_shifts", shifts="; ".join(shifts))
    if declines := [date for date in person.declines if 0 <= (date - task.start).days < task.days]:
        yield render("staff.declines", dates=format_dates(declines))


def _describe_history(context: PromptContext, staff_id: str) -> Iterator[str]:
    render, history, dates = context.render, context.history, context.timetable.dates
    format_spans = context.date_format.format_spans
    if history.listed_day_count:
        slots = context.inspector.staff_evaluators[staff_id].history
        entries = [(slot.day, slot.date, slot.shift) for slot in slots if slot.day >= -history.listed_day_count]
        yield render("history.line", shifts=format_spans(entries) or render("none"))
    for window_days, minutes_by_day in history.window_minutes.get(staff_id, {}).items():
        if minutes_by_day:
            entries = [(day, dates[day], str(minutes)) for day, minutes in minutes_by_day.items()]
            yield render("history.window_line", days=window_days, minutes=format_spans(entries))
