"""Refuse a tool call that names a date, shift or worker that the task does not have."""

from collections.abc import Callable, Collection, Sequence
from typing import Any, Literal

from ..core.errors import describe_unknown, quote_value
from .prompt_builder import PromptBuilder
from .tools import RefusalError

type WorkerField = Literal["staff", "agency"]


class CallValidator:
    """Validates arguments against the task of `prompts`. Each method raises RefusalError with the cause."""

    def __init__(self, prompts: PromptBuilder) -> None:
        self._render, self._timetable = prompts.wording, prompts.timetable
        self._staff_ids, self._agency_ids = prompts.inspector.staff_evaluators.keys(), prompts.task.agencies.keys()
        self._period_ids = [period.id for period in prompts.task.periods]

    def process_entries(
        self, entries: Sequence[Any], worker_field: WorkerField | None, apply_entry: Callable[[Any], None] | None = None
    ) -> None:
        """Validate the date, shift and `worker_field` of each of `entries`, and then pass it to `apply_entry`.

        Entries without a `worker_field` are open shifts, which may name a period.
        """
        for entry_number, entry in enumerate(entries, 1):
            try:
                self._validate_entry(entry, worker_field)
                if apply_entry:
                    apply_entry(entry)
            except RefusalError as refusal:
                raise RefusalError(self._render("refused.entry", number=entry_number, why=refusal)) from None

    def select_dates(self, first_date: str | None, last_date: str | None) -> list[str]:
        """Return the dates from `first_date` to `last_date`, in either order. None means that end of the horizon."""
        dates = self._timetable.dates
        first, last = sorted((self._require_date(first_date or dates[0]), self._require_date(last_date or dates[-1])))
        return [date for date in dates if first <= date <= last]

    def select_workers(self, worker_ids: list[str] | None, *, allow_agencies: bool = False) -> set[str] | None:
        """Return `worker_ids` as a set, or None if there are none. Agency ids are valid only with `allow_agencies`."""
        known_ids = [*self._staff_ids, *self._agency_ids] if allow_agencies else self._staff_ids
        for worker_id in worker_ids or ():
            _require_known("staff member", worker_id, known_ids)
        return set(worker_ids) if worker_ids else None

    def require_within_limit(self, entry_count: int, limit: int) -> None:
        """Refuse if `entry_count` is above `limit`."""
        if entry_count > limit:
            raise RefusalError(self._render("refused.too_many", limit=limit))

    def _validate_entry(self, entry: dict[str, str], worker_field: WorkerField | None) -> None:
        if worker_field == "staff":
            _require_known("staff member", entry["staff"], self._staff_ids)
        elif worker_field == "agency":
            _require_known("agency", entry["agency"], self._agency_ids)
        shift_ids = self._timetable.slots_by_date[self._require_date(entry["date"])].keys()
        if entry["shift"] is not None:
            _require_known("shift", entry["shift"], shift_ids if worker_field else [*shift_ids, *self._period_ids])

    def _require_date(self, date: str) -> str:
        if date not in self._timetable.slots_by_date:
            dates = self._timetable.dates
            raise RefusalError(self._render("refused.date", date=quote_value(date), first=dates[0], last=dates[-1]))
        return date


def _require_known(category: str, name: str, known_names: Collection[str]) -> None:
    if name not in known_names:
        raise RefusalError(describe_unknown(category, name, known_names))
