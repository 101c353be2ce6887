"""One attempt at a task: its tools, its step limit and its action log."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, TypedDict

from ..core.errors import describe_unknown, quote_value
from ..core.limits import MAX_NOTICES, MAX_ROSTER_ENTRIES
from ..verifier.inspection import Inspection
from ..world.episode import Channel, EndReason, Episode, EpisodeStats, Notice, OpenShift, Report, ReportStatus
from ..world.play import Play
from .arguments import copy_for_log, is_null_text, parse_arguments
from .call_validator import CallValidator, WorkerField
from .formatting import format_name, format_names
from .prompt_builder import PromptBuilder
from .roster_editor import RosterEditor
from .tools import IMPLEMENTATIONS, RefusalError, register_tool
from .views import render_roster, render_totals

_STEPS_LEFT_WARNING_THRESHOLD = 10
_MAX_LISTED_WORKERS = 50


class Assignment(TypedDict):
    staff: str
    date: str
    shift: str


class Booking(TypedDict):
    agency: str
    date: str
    shift: str


class NoticeEntry(TypedDict):
    staff: str
    date: str
    shift: str | None
    channel: Channel


class OpenEntry(TypedDict):
    date: str
    shift: str


class Action(NamedTuple):
    """One tool call, in JSON values. Refused calls are logged too, because they use a step."""

    tool: str
    arguments: Any


class Attempt:
    """One attempt at a task, as `Environment.start` returns it.

    Each tool returns text for the agent. A call with invalid arguments changes nothing and returns the cause; no tool
    raises an exception.

    Attributes
    ----------
    task_id
        The id of the task.
    log
        Every call so far, as (tool, arguments). `Environment.replay` takes it.
    """

    def __init__(self, prompts: PromptBuilder, play: Play, digest: str | None) -> None:
        self._prompts, self._play, self._digest, self._render = prompts, play, digest, prompts.wording
        self._validator = CallValidator(prompts)
        self._roster = prompts.task.initial_roster
        self._notices: list[Notice] = []
        self._report: Report | None = None
        self._refused_count = 0
        self.task_id = prompts.task.id
        self.log: list[Action] = []

    @property
    def steps_left(self) -> int:
        """The number of tool calls that the agent may still make."""
        return self._play.max_steps - len(self.log)

    @property
    def done(self) -> bool:
        """Whether the report was submitted or no step is left."""
        return self._report is not None or self.steps_left <= 0

    @property
    def instructions(self) -> str:
        """The first message for the agent."""
        tool_instructions = self._render("brief.tools", steps=self._play.max_steps)
        return f"{self._prompts.brief}\n\n{self._prompts.describe_report(with_cost=True)}\n\n{tool_instructions}"

    def episode(self) -> Episode:
        """Return a copy of the current roster, notices and report, which are scored, and `stats`, which is not."""
        roster = {date: {shift: list(ids) for shift, ids in day.items()} for date, day in self._roster.items()}
        ended_by: EndReason = "report_submitted" if self._report else "step_limit" if self.done else "model_stopped"
        stats = EpisodeStats(len(self.log), self._refused_count, ended_by)
        return Episode(self.task_id, roster, list(self._notices), self._report, self._digest, stats)

    def call(self, tool: str, arguments: object = None) -> str:
        """Call a tool by name, and return its result. The call uses a step even if it is refused.

        Parameters
        ----------
        tool
            The name of one of `Environment.tools`.
        arguments
            A dict, or JSON text as chat APIs deliver it.
        """
        if self.done:
            return self._render("refused", why=self._render("refused.over"))
        tool_name = tool if isinstance(tool, str) else quote_value(tool)
        logged_arguments = copy_for_log(arguments, self._play.revision)
        # Only a non-finite number is copied as null, which a replay would accept as a call without arguments.
        action = Action(tool_name, "NaN" if logged_arguments is None else logged_arguments)
        self.log.append(action)
        try:
            result = self._execute_action(action)
        except RefusalError as refusal:
            self._refused_count += 1
            result = self._render("refused", why=refusal)
        if self.steps_left <= _STEPS_LEFT_WARNING_THRESHOLD and self._report is None:
            result += "\n" + self._render("result.steps_left", count=self.steps_left)
        return result

    @register_tool
    def read_brief(self) -> str:
        """Return `instructions`."""
        return self.instructions

    @register_tool
    def read_rules(self) -> str:
        """Return the shift times, rules, prices and agencies."""
        return self._prompts.rules

    @register_tool
    def read_staff(self, staff: list[str] | None = None) -> str:
        """Return the pay, skills, availability, wishes and history of the people in `staff`, or of everyone."""
        return self._prompts.prepend_date_legend(self._prompts.describe_staff(self._validator.select_workers(staff)))

    @register_tool
    def read_demand(self, first_date: str | None = None, last_date: str | None = None) -> str:
        """Return the demand from `first_date` to `last_date`, which default to the ends of the horizon."""
        dates = self._validator.select_dates(first_date, last_date)
        return self._prompts.prepend_date_legend(self._prompts.describe_demand(dates))

    @register_tool
    def read_roster(
        self,
        by: Literal["person", "date"] = "person",
        staff: list[str] | None = None,
        first_date: str | None = None,
        last_date: str | None = None,
        published: bool = False,
    ) -> str:
        """Return the roster as text.

        Parameters
        ----------
        by
            Whether each line is a person or a date.
        staff
            Only these staff or agency ids.
        first_date, last_date
            Only this range of dates.
        published
            Show the published roster instead of the current one.
        """
        worker_ids = self._validator.select_workers(staff, allow_agencies=True)
        dates = self._validator.select_dates(first_date, last_date)
        text = render_roster(self._prompts, None if published else self._roster, by, dates, worker_ids)
        return self._prompts.prepend_date_legend(text) if by == "person" else text

    @register_tool
    def assign(self, assignments: list[Assignment]) -> str:
        """Assign a staff member to a shift for each `staff`, `date` and `shift` in `assignments`."""
        lines = [self._edit_roster(assignments, "staff", is_addition=True)]
        editor = RosterEditor(self._roster)
        for staff_id, date in dict.fromkeys((entry["staff"], entry["date"]) for entry in assignments):
            if len(shifts := editor.list_shifts(date, staff_id)) > 1:
                values = {"staff": format_name(staff_id), "date": date, "shifts": format_names(shifts)}
                lines.append(self._render("result.two_shifts", **values))
        return "\n".join(lines)

    @register_tool
    def unassign(self, assignments: list[Assignment]) -> str:
        """Remove a staff member from a shift for each `staff`, `date` and `shift` in `assignments`."""
        return self._edit_roster(assignments, "staff", is_addition=False)

    @register_tool
    def book_agency(self, bookings: list[Booking]) -> str:
        """Book one worker for each `agency`, `date` and `shift` in `bookings`."""
        return self._edit_roster(bookings, "agency", is_addition=True)

    @register_tool
    def cancel_agency(self, bookings: list[Booking]) -> str:
        """Cancel one booking for each `agency`, `date` and `shift` in `bookings`."""
        return self._edit_roster(bookings, "agency", is_addition=False)

    @register_tool
    def read_totals(self) -> str:
        """Return the current cost with its items, changes, open places and notified staff."""
        notified_ids = {notice.staff for notice in self._notices}
        return "\n".join(render_totals(self._prompts, self._inspect_roster(), notified_ids))

    @register_tool
    def list_broken_rules(self) -> str:
        """Return the current rule violations. Only a version with `rule_checker` has this tool."""
        lines = [f"- {finding.message}" for finding in self._inspect_roster().findings]
        return "\n".join(lines) or self._render("broken.none")

    @register_tool
    def notify(self, notices: list[NoticeEntry]) -> str:
        """Send a notice for each `staff`, `date`, `shift` (None for a day off) and `channel` in `notices`."""
        self._validator.require_within_limit(len(self._notices) + len(notices), MAX_NOTICES)
        shift_ids = [shift.id for shift in self._prompts.task.shifts]
        for notice in notices:
            if self._play.revision > 1 and is_null_text(notice["shift"]) and notice["shift"] not in shift_ids:
                notice["shift"] = None
        self._validator.process_entries(notices, "staff")
        self._notices += [Notice(**notice) for notice in notices]
        return self._render("result.sent", count=len(notices))

    @register_tool
    def submit_report(
        self,
        status: ReportStatus,
        open: list[OpenEntry] | None = None,
        cost: int | None = None,
        changes: int | None = None,
        notified: list[str] | None = None,
    ) -> str:
        """Submit the report, which ends the attempt.

        Parameters
        ----------
        status
            "solved", "impossible" or "unfinished".
        open
            The `date` and `shift` of each shift or period that has an open place.
        cost, changes
            The final roster's cost and its number of changes.
        notified
            The ids of the staff who were sent a notice.
        """
        self._validator.process_entries(open or [], None)
        self._validator.select_workers(notified)
        open_shifts = None if open is None else [OpenShift(**entry) for entry in open]
        self._report = Report(status, open_shifts, cost, changes, notified)
        return self._render("result.submitted")

    def _execute_action(self, action: Action) -> str:
        if action.tool not in self._play.tools:
            raise RefusalError(describe_unknown("tool", action.tool, self._play.tools))
        method, argument_type = IMPLEMENTATIONS[action.tool]
        return method(self, **parse_arguments(action.arguments, argument_type, self._play.revision))

    def _edit_roster(self, entries: Sequence[Any], worker_field: WorkerField, *, is_addition: bool) -> str:
        """Apply all of `entries`, or none if one is refused."""
        editor = RosterEditor(self._roster)

        def apply_entry(entry: dict[str, str]) -> None:
            worker_id, date, shift = entry[worker_field], entry["date"], entry["shift"]
            worker_ids = editor.roster[date].get(shift, [])
            if is_addition and (worker_field == "agency" or worker_id not in worker_ids):
                editor.add_worker(date, shift, worker_id)
            elif not is_addition and worker_id in worker_ids:
                editor.remove_worker(date, shift, worker_id)
            else:
                listed = format_names(worker_ids[:_MAX_LISTED_WORKERS]) or self._render("none")
                values = {"worker": format_name(worker_id), "shift": format_name(shift), "date": date, "others": listed}
                raise RefusalError(self._render("refused.already_on" if is_addition else "refused.not_on", **values))

        if is_addition:
            entry_count = sum([len(ids) for day in self._roster.values() for ids in day.values()])
            self._validator.require_within_limit(entry_count + len(entries), MAX_ROSTER_ENTRIES)
        self._validator.process_entries(entries, worker_field, apply_entry)
        self._roster = editor.roster
        return self._render("result.done", count=len(entries))

    def _inspect_roster(self) -> Inspection:
        inspection = self._prompts.inspector.inspect_roster(self._roster)
        assert isinstance(inspection, Inspection), "the tools refuse every edit that would make a roster malformed"
        return inspection
