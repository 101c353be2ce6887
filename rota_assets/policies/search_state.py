"""A roster under search. An edit is evaluated only for the workers and the shifts that it touches."""

from collections import defaultdict
from collections.abc import Iterable

from ..verifier.group_evaluator import GroupEvaluator
from ..verifier.inspection import Inspector
from ..verifier.timetable import Slot
from ..world.roster import Roster
from ..world.task import TaskKind
from .cover import Cover, Transfers
from .objective import BREACH_VIOLATION, ZERO, Edit, Objective
from .workers import AgencyWorker, StaffWorker, Worker


class SearchState:
    """The roster of the task of `inspector`, which is the initial roster at first."""

    def __init__(self, inspector: Inspector) -> None:
        task, timetable, evaluators = inspector.task, inspector.timetable, inspector.staff_evaluators
        self._timetable, self.is_repair = timetable, task.kind is TaskKind.REPAIR
        self.workers: dict[str, Worker] = {staff_id: StaffWorker(each) for staff_id, each in evaluators.items()}
        roster = task.initial_roster
        for agency_id, agency in task.agencies.items():
            slots = [
                slot for slot in timetable.slots for name in roster[slot.date].get(slot.shift, ()) if name == agency_id
            ]
            self.workers[agency_id] = AgencyWorker(agency, slots, timetable.future_slots)
        self._supernumerary_ids = {person.id for person in task.staff if person.supernumerary}
        self.covers: list[Cover] = []  # by date
        self._covers_by_slot: defaultdict[Slot, list[Cover]] = defaultdict(list)
        self._add_covers(inspector)
        started_slots = {staff_id: evaluator.started_slots for staff_id, evaluator in evaluators.items()}
        self._group_evaluator = GroupEvaluator(task, timetable, started_slots)
        self.group_objective = self._evaluate_groups(())

    def _add_covers(self, inspector: Inspector) -> None:
        timetable = inspector.timetable
        members_by_row = {slot: [slot] for slot in timetable.slots} | timetable.period_members
        counted: defaultdict[Slot, Transfers] = defaultdict(list)
        for worker_id, worker in self.workers.items():
            for slot in () if worker_id in self._supernumerary_ids else worker.slots:
                counted[slot].append((1, worker.skills))
        for row, members in sorted(members_by_row.items(), key=lambda entry: entry[0].day):
            if row.started:
                continue
            cover = Cover(row.demand, [slot for slot in members if not slot.started], inspector.task.cover_prices)
            cover.capacity = max(cover.capacity, sum([len(counted[slot]) for slot in members if slot.started]))
            cover.apply_transfers([transfer for slot in members for transfer in counted[slot]])
            self.covers.append(cover)
            for slot in cover.slots:
                self._covers_by_slot[slot].append(cover)

    def has_room(self, slot: Slot) -> bool:
        """Return whether one more worker on `slot` would not overstaff it."""
        return all(cover.worker_count < cover.capacity for cover in self._covers_by_slot[slot])

    def is_overstaffed(self, slot: Slot) -> bool:
        """Return whether `slot`, or one of its periods, has more workers than it allows."""
        return any(cover.worker_count > cover.capacity for cover in self._covers_by_slot[slot])

    def rank_delta(self, delta: Objective) -> tuple[int, int, int, int]:
        """Return the sort key of `delta`.

        A repair may have to leave places open, so its rules come first. A plan must be complete, and some rules, such
        as the shortest run, can only be met by breaking them first.
        """
        return delta if self.is_repair else (delta.open, delta.violation, delta.cost, delta.changes)

    def apply_best_edit(self, edits: Iterable[Edit]) -> bool:
        """Apply the first of the best `edits` if it improves the roster, and return whether it does."""
        best_edit, best_rank = None, self.rank_delta(ZERO)
        # Each part is evaluated only if the edit could still be the best when the remaining parts fall to 0.
        for edit in edits:
            delta = ZERO.add_terms(self.group_objective, -1)
            for worker_id, removed, added in edit:
                delta = delta.add_terms(self.workers[worker_id].compute_delta(removed, added))
            transfers = self._list_transfers(edit)
            for cover in transfers:
                delta = delta.add_terms(cover.objective, -1)
            if self.rank_delta(delta) >= best_rank:
                continue
            for cover, cover_transfers in transfers.items():
                delta = delta.add_terms(cover.evaluate_transfers(cover_transfers))
            if self.rank_delta(delta) >= best_rank:
                continue
            if (rank := self.rank_delta(delta.add_terms(self._evaluate_groups(edit)))) < best_rank:
                best_edit, best_rank = edit, rank
        if best_edit:
            self._apply_edit(best_edit)
        return best_edit is not None

    def _apply_edit(self, edit: Edit) -> None:
        for cover, transfers in self._list_transfers(edit).items():
            cover.apply_transfers(transfers)
        for worker_id, removed, added in edit:
            self.workers[worker_id].apply_step(removed, added)
        self.group_objective = self._evaluate_groups(())

    def _list_transfers(self, edit: Edit) -> dict[Cover, Transfers]:
        transfers: dict[Cover, Transfers] = {}
        for worker_id, removed, added in edit:
            if worker_id not in self._supernumerary_ids:
                for sign, slot in ((-1, removed), (1, added)):
                    for cover in self._covers_by_slot[slot] if slot else ():
                        transfers.setdefault(cover, []).append((sign, self.workers[worker_id].skills))
        return transfers

    def _evaluate_groups(self, edit: Edit) -> Objective:
        slots = {worker_id: worker.slots for worker_id, worker in self.workers.items()}
        slots |= {worker_id: self.workers[worker_id].edit_slots(removed, added) for worker_id, removed, added in edit}
        findings, items = self._group_evaluator.evaluate_schedules(slots)
        return Objective(BREACH_VIOLATION * len(findings), 0, sum([item.cost for item in items]))

    def build_roster(self) -> Roster:
        """Return the current roster."""
        roster: Roster = {date: {} for date in self._timetable.dates}
        for worker_id, worker in self.workers.items():
            for slot in worker.slots:
                roster[slot.date].setdefault(slot.shift, []).append(worker_id)
        return roster
