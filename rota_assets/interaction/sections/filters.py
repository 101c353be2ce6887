"""Describe the shifts that a premium or a person's `unavailable_shifts` select."""

from ...world.task import ShiftFilter
from ...world.units import WEEKDAYS
from ..date_format import ISO_FORMAT
from ..formatting import format_name
from .context import PromptContext


def describe_filter(context: PromptContext, selection: ShiftFilter) -> str:
    """Return what `selection` matches in the horizon of `context`, or "" if it matches nothing."""
    render, task = context.render, context.task
    weekdays = [weekday for weekday in WEEKDAYS if selection.weekdays is None or weekday in selection.weekdays]
    if selection.dates is not None:
        dates = (date for date in selection.dates if 0 <= (date - task.start).days < task.days)
        days = ISO_FORMAT.format_dates(date for date in dates if WEEKDAYS[date.weekday()] in weekdays)
    else:
        days = render("filter.any_date") if selection.weekdays is None else ", ".join(weekdays)
    shifts = render("filter.any_shift") if selection.shifts is None else " or ".join(map(format_name, selection.shifts))
    return render("filter.days", shifts=shifts, days=days) if shifts and days else ""
