"""Render a roster and its totals as text. The text states facts, and never whether a rule is violated."""

from collections.abc import Collection, Iterator
from typing import Literal

from ..verifier.cost_items import CostItem, CostKind
from ..verifier.inspection import Inspection
from ..verifier.timetable import Slot
from ..world.roster import Roster
from .formatting import format_date, format_name, format_names, quote_text
from .prompt_builder import PromptBuilder
from .wording import Wording

COST_ITEM_KEY = "totals.item"  # `read_totals` itemises the cost in the versions that store this sentence

type WorkerFilter = Collection[str] | None


def render_roster(
    prompts: PromptBuilder,
    roster: Roster | None,
    by: Literal["person", "date"],
    dates: list[str],
    worker_ids: WorkerFilter = None,
) -> str:
    """Return a heading and one line for each person or date.

    Parameters
    ----------
    prompts
        The task and its wording.
    roster
        The current roster, or None for the published one.
    by
        What each line describes.
    dates, worker_ids
        The dates and workers to show. None shows every worker.
    """
    heading = prompts.wording("roster.published" if roster is None else "roster.current", by=by, by_date=by == "date")
    render_lines = _render_by_person if by == "person" else _render_by_date
    return "\n".join([heading, *render_lines(prompts, roster or prompts.task.initial_roster, dates, worker_ids)])


def _render_by_date(
    prompts: PromptBuilder, roster: Roster, dates: list[str], worker_ids: WorkerFilter
) -> Iterator[str]:
    none_text = prompts.wording("none")
    for date in dates:
        cells = []
        for shift in prompts.timetable.slots_by_date[date]:
            shown_ids = [name for name in roster[date].get(shift, ()) if worker_ids is None or name in worker_ids]
            cells.append(f"{format_name(shift)}: {format_names(shown_ids) or none_text}")
        yield f"- {format_date(date)}: {' | '.join(cells)}"


def _render_by_person(
    prompts: PromptBuilder, roster: Roster, dates: list[str], worker_ids: WorkerFilter
) -> Iterator[str]:
    render, staff_ids, shown_dates = prompts.wording, prompts.inspector.staff_evaluators, set(dates)
    format_spans = prompts.context.date_format.format_spans
    slots_by_worker: dict[str, list[Slot]] = {staff_id: [] for staff_id in staff_ids}
    for slot in prompts.timetable.slots:
        for worker_id in roster[slot.date].get(slot.shift, ()):
            slots_by_worker.setdefault(worker_id, []).append(slot)
    for worker_id, slots in slots_by_worker.items():
        if worker_ids is None or worker_id in worker_ids:
            shifts = format_spans([(slot.day, slot.date, slot.shift) for slot in slots if slot.date in shown_dates])
            minutes = sum([slot.minutes for slot in slots])
            total = f" ({render('roster.minutes', minutes=minutes)})" if worker_id in staff_ids else ""
            yield f"- {format_name(worker_id)}{total}: {shifts or render('none')}"


def render_totals(prompts: PromptBuilder, inspection: Inspection, notified_ids: Collection[str]) -> Iterator[str]:
    """Yield the lines of `read_totals` for `inspection` and `notified_ids`, in the wording of `prompts`."""
    render = prompts.wording

    def format_shift(slot: Slot | None) -> str:
        return format_name(slot.shift) if slot else render("totals.off")

    has_supernumerary = any(person.supernumerary for person in prompts.task.staff)
    yield render("totals.heading_with_supernumerary" if has_supernumerary else "totals.heading")
    yield render("totals.cost", cost=inspection.measures.cost)
    if render.has_template(COST_ITEM_KEY):
        # The cover's item comes last, because its penalties follow it.
        for item in sorted(inspection.cost_items, key=lambda item: item.kind is CostKind.COVER):
            yield _render_cost_item(render, item)
    for penalty in inspection.penalties:
        amounts = {"under": penalty.under, "over": penalty.over, "cost": penalty.cost}
        yield render("totals.penalty", shift=format_shift(penalty.slot), date=penalty.slot.date, **amounts)
    yield render("totals.changes", count=inspection.measures.changes)
    for (staff_id, date), change in inspection.changes.items():
        old_shift, new_shift = format_shift(change.published), format_shift(change.final)
        yield render("totals.change", staff=format_name(staff_id), date=date, old=old_shift, new=new_shift)
    yield render("totals.open", count=inspection.measures.open)
    for shortfall in inspection.shortfalls:
        staff_count, skill_counts, slot = shortfall.missing_staff_count, shortfall.missing_skill_counts, shortfall.slot
        missing = [render("totals.people", count=staff_count)] if staff_count else []
        missing += [render("totals.skill", count=count, skill=format_name(key)) for key, count in skill_counts.items()]
        yield render("totals.shortfall", shift=format_shift(slot), date=slot.date, lacking=", ".join(missing))
    yield render("totals.notified", staff=format_names(sorted(notified_ids)) or render("none"))


def _render_cost_item(render: Wording, item: CostItem) -> str:
    if not (rule := item.rule):
        return render(COST_ITEM_KEY, item=render(f"totals.item.{item.kind}"), cost=item.cost)
    values = {"number": item.rule_index + 1, "cost": item.cost, "units": item.units, "weight": rule.weight}
    line = render("totals.soft_rule", rule=quote_text(rule.name) if rule.name else rule.kind, **values)
    return render("totals.soft_rule_staff", item=line, staff=format_names(item.staff_ids)) if item.staff_ids else line
