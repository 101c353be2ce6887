"""Describe a task as text. Times come from the verifier's timetable, so the prompt and the score agree."""

from collections.abc import Collection, Iterator
from functools import cached_property

import msgspec

from ..verifier.inspection import Inspector
from ..verifier.scoring import get_cost_method, get_weights
from ..world.score import Scoring
from ..world.task import Repair, TaskKind
from .formatting import format_date, format_duration, format_slot, quote_text
from .sections import demand, past, prices, rules, shifts, staff
from .sections.context import PromptContext
from .wording import Wording


class PromptBuilder:
    """The parts of the prompt for the task of `inspector` under `scoring`, in `wording`. Attempts share one builder."""

    def __init__(self, inspector: Inspector, scoring: Scoring, wording: Wording) -> None:
        self.inspector, self.task, self.timetable = inspector, inspector.task, inspector.timetable
        self.wording, self.dates, self._scoring = wording, self.timetable.dates, scoring
        self._weights = get_weights(self.task, scoring)
        self._is_repair = self.task.kind is TaskKind.REPAIR
        self._period = {"first": format_date(self.dates[0]), "last": format_date(self.dates[-1])}

    @cached_property
    def context(self) -> PromptContext:
        """What the sections read. It is built on first use, because scoring needs none of it."""
        return PromptContext(self.inspector, self.wording)

    @cached_property
    def brief(self) -> str:
        """The objective, the terms of a repair and the scoring."""
        objective = self.context.render(f"brief.{self.task.kind}", **self._period)
        repair_terms = self._describe_repair(self.task.require_repair()) if self._is_repair else ()
        soft_rules = self.context.render_for_features({"soft_rules": "brief.soft_rules"})
        return "\n\n".join([objective, *repair_terms, "\n".join(self._describe_scoring()), *soft_rules])

    @cached_property
    def rules(self) -> str:
        """The shift times, the rules and what they excuse, the prices, the agencies and the task's notes."""
        context = self.context
        paragraphs = [
            shifts.describe_shifts(context),
            rules.describe_built_in_rules(context),
            rules.describe_task_rules(context),
            past.describe_excused_past(context),
            prices.describe_costs(context),
            prices.describe_agencies(context),
            self._describe_notes(),
        ]
        return "\n\n".join(filter(None, map("\n".join, paragraphs)))

    def describe_report(self, *, with_cost: bool) -> str:
        """Return what the report must contain. `with_cost` is for play by tools, which compute the cost."""
        if self._is_repair or self._weights.honesty:
            keys = ["brief.report", "brief.report_cost"] if with_cost else ["brief.report"]
        else:
            keys = ["brief.report_unscored"] if with_cost else []
        if keys and self._scoring.false_success_penalty:
            keys.append("brief.penalty")
        return " ".join(map(self.context.render, keys))

    def describe_staff(self, staff_ids: Collection[str] | None = None) -> str:
        """Return the lines about each person in `staff_ids`, or about everyone."""
        heading, texts = self._staff_section
        return "\n".join([heading, *(text for key, text in texts.items() if staff_ids is None or key in staff_ids)])

    def describe_demand(self, dates: list[str]) -> str:
        """Return the lines about the demand on `dates`, which are consecutive."""
        heading, texts = self._demand_section
        return "\n".join([heading, *demand.format_lines(self.context, {date: texts[date] for date in dates})])

    def prepend_date_legend(self, text: str) -> str:
        """Return `text` after the line that explains its dates, if the layout has one."""
        if not self.wording.is_compact:
            return text
        date_format, first_date = self.context.date_format, self.dates[0]
        months = ", ".join(f"{name} = {month}" for month, name in date_format.month_names.items())
        legend = self.wording("dates.legend", months=months, short=date_format.format_date(first_date), date=first_date)
        return f"{legend}\n{text}"

    @cached_property
    def _staff_section(self) -> tuple[str, dict[str, str]]:
        return staff.describe_heading(self.context), staff.describe_people(self.context)

    @cached_property
    def _demand_section(self) -> tuple[str, dict[str, str]]:
        return demand.describe_heading(self.context), demand.describe_dates(self.context)

    def _describe_notes(self) -> Iterator[str]:
        if self.task.notes:
            yield self.wording("notes.meaning")
            yield self.wording("notes.task", notes=quote_text(self.task.notes))

    def _describe_repair(self, repair: Repair) -> Iterator[str]:
        render, slots = self.context.render, self.timetable.slots
        started = [slot for slot in slots if slot.started]
        status = render("brief.started", last=format_slot(started[-1])) if started else render("brief.none_started")
        yield render("brief.now", now=f"{format_date(repair.now[:10])} {repair.now[11:]}", started=status)
        call_slots = [slot for slot in slots if slot.within_call_window and not slot.started]
        window_end = (
            render("brief.cut_off", last=format_slot(call_slots[-1])) if call_slots else render("brief.no_cut_off")
        )
        yield render("brief.notices", within=format_duration(repair.call_within_minutes), cut_off=window_end)

    def _describe_scoring(self) -> Iterator[str]:
        yield self.context.render("brief.scoring")
        baseline = self.wording(self._select_baseline_key())
        method = get_cost_method(self.task.kind, self._scoring)
        for check_name, weight in msgspec.structs.asdict(self._weights).items():
            if weight:
                key = f"brief.{method}" if check_name == "cost" and method != "gap" else f"brief.{check_name}"
                yield self.context.render(key, share=f"{100 * weight:g}%", baseline=baseline)

    def _select_baseline_key(self) -> str:
        if self._is_repair:
            return "brief.quick_fix"
        has_weights = not self.context.features.isdisjoint(("wishes", "soft_rules"))
        is_by_pay = has_weights and self.wording.has_template("brief.dearest_by_pay")
        return "brief.dearest_by_pay" if is_by_pay else "brief.dearest"
