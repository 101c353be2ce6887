"""Describe the demand of each shift and period."""

from collections import defaultdict
from collections.abc import Iterator

from ...core.limits import MAX_STAFF
from ...verifier.timetable import Slot
from ...world.task import Demand, TaskKind
from ..formatting import format_date, format_name, format_names
from ..wording import Wording
from .context import PromptContext


def describe_heading(context: PromptContext) -> str:
    """Return the text that explains the lines of `format_lines` for the task of `context`."""
    render, task = context.render, context.task
    open_places = [] if task.kind is TaskKind.PRICED else [render("demand.open")]
    ranges = context.render_for_features({"max_count": "demand.range"})
    lines = [" ".join([render("demand.heading"), *open_places, *ranges])]
    if task.periods:
        repair_terms = context.render_for_features({"repair": "demand.periods_in_repair"})
        lines.append(" ".join([render("demand.periods"), *repair_terms]))
        lines += [
            render("demand.period", period=format_name(period.id), shifts=format_names(period.shifts))
            for period in task.periods
        ]
    return "\n".join(lines)


def describe_dates(context: PromptContext) -> dict[str, str]:
    """Return the text of each date's demand in the task of `context`."""
    lines, timetable, has_periods = {}, context.timetable, bool(context.task.periods)
    for date, slots_by_shift in timetable.slots_by_date.items():
        slots = list(slots_by_shift.values())
        if has_periods:
            slots = [slot for slot in slots if slot.started or not _is_unconstrained(slot.demand)]
            slots += timetable.periods_by_date[date].values()
        lines[date] = " | ".join([_describe_slot(context.render, slot) for slot in slots])
    return lines


def format_lines(context: PromptContext, texts_by_date: dict[str, str]) -> Iterator[str]:
    """Yield the lines for `texts_by_date`, a range of `describe_dates`, in the layout of `context`.

    A compact line names each of its dates with the weekday, so that a reader computes neither.
    """
    date_format, slots_by_date = context.date_format, context.timetable.slots_by_date
    if not context.render.is_compact:
        yield from (f"- {format_date(date)}: {text}" for date, text in texts_by_date.items())
        return
    started_dates, dates_by_text = [], defaultdict(list)
    for date, text in texts_by_date.items():
        if all(slot.started for slot in slots_by_date[date].values()):
            started_dates.append(date)
        else:
            dates_by_text[text].append(date_format.format_with_weekday(date))
    if started_dates:
        yield f"- {date_format.format_span(started_dates[0], started_dates[-1])}: {context.render('demand.started')}"
    yield from (f"- {', '.join(dates)}: {text}" for text, dates in dates_by_text.items())


def _is_unconstrained(demand: Demand) -> bool:
    return demand.max_count == MAX_STAFF and not (demand.count or demand.requires or demand.at_least)


def _describe_slot(render: Wording, slot: Slot) -> str:
    if slot.started:
        return f"{format_name(slot.shift)} {render('demand.started')}"
    details = "; ".join(_list_details(render, slot.demand))
    return f"{format_name(slot.shift)} {slot.demand.count}" + (f" ({details})" if details else "")


def _list_details(render: Wording, demand: Demand) -> Iterator[str]:
    if demand.capacity > demand.count:
        yield render("demand.no_maximum" if demand.capacity == MAX_STAFF else "demand.up_to", count=demand.capacity)
    if demand.min_count:
        yield render("demand.minimum", count=demand.min_count)
    if demand.requires:
        yield render("demand.requires", skills=format_names(demand.requires))
    for skill, count in sorted(demand.at_least.items()):
        if count:
            yield render("demand.at_least", count=count, skill=format_name(skill))
    for key, price in (("demand.under", demand.under_price), ("demand.over", demand.over_price)):
        if price is not None:
            yield render(key, price=price)
