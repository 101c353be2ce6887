"""Evaluate a roster without a reference: its validity, rule violations, coverage and measures."""

from functools import cached_property
from itertools import chain

from msgspec import Struct

from ..world.roster import Measures
from ..world.score import Finding
from ..world.task import Task
from .cost_items import CostItem, CostKind, merge_cost_items
from .coverage import CoverageChecker, CoverPenalty, Shortfall
from .findings import limit_findings
from .group_evaluator import GroupEvaluator
from .hard_rules import check_agency_bookings, check_started_slots
from .staff_evaluator import Changes, build_staff_evaluators
from .timetable import Slot, Timetable, WorkersBySlot
from .validity import RosterDiff


class MalformedRoster(Struct, frozen=True):
    """The `findings` of a roster that fails the validity check, and so cannot be evaluated further."""

    findings: tuple[Finding, ...]


class Inspection(Struct, frozen=True):
    """The evaluation of a well-formed roster."""

    rule_violations: tuple[Finding, ...]
    cover_violations: tuple[Finding, ...]  # too many workers, or in a priced task fewer than the minimum
    shortfalls: list[Shortfall]
    penalties: list[CoverPenalty]  # replaces `shortfalls` in a priced task
    measures: Measures
    changes: Changes
    worked_slots: dict[str, tuple[Slot, ...]]  # by staff id
    unmerged_cost_items: list[CostItem]

    @property
    def cost_items(self) -> list[CostItem]:
        """The cost by kind and by soft rule, without the parts that cost nothing."""
        return merge_cost_items(self.unmerged_cost_items)

    @property
    def findings(self) -> tuple[Finding, ...]:
        """The findings that fail a gate against any reference. Shortfalls do so only above the reference's count."""
        return self.rule_violations + self.cover_violations


class Inspector:
    """Precomputes what is needed to evaluate any number of rosters for `task`."""

    def __init__(self, task: Task) -> None:
        self.task, self._agencies, self._initial_roster = task, task.agencies, task.initial_roster
        self.timetable = timetable = Timetable(task)
        self._initial_workers: WorkersBySlot = [
            self._initial_roster[slot.date].get(slot.shift, ()) for slot in timetable.slots
        ]
        self._coverage = CoverageChecker(task, timetable, self._initial_workers)
        self._started_slots = [slot for slot in timetable.slots if slot.started]
        self.staff_evaluators = build_staff_evaluators(task, timetable, self._initial_workers)
        started_slots = {staff_id: evaluator.started_slots for staff_id, evaluator in self.staff_evaluators.items()}
        self._group_evaluator = GroupEvaluator(task, timetable, started_slots)

    @cached_property
    def initial_inspection(self) -> Inspection:
        """The evaluation of the roster that an attempt starts from."""
        inspection = self.inspect_roster(self._initial_roster)
        assert isinstance(inspection, Inspection), "parsing has validated the initial roster"
        return inspection

    def inspect_roster(self, roster: object) -> Inspection | MalformedRoster:
        """Evaluate `roster`, which may be any JSON value."""
        diff = RosterDiff(self.timetable, self._initial_workers, self.staff_evaluators, self._agencies)
        if validity_findings := limit_findings(diff.read_roster(roster, self._initial_roster)):
            return MalformedRoster(validity_findings)
        cost = sum([self._agencies[agency_id].price * len(slots) for agency_id, slots in diff.bookings.items()])
        items = [CostItem(CostKind.AGENCY, cost)] if cost else []
        staff_violations: list[Finding] = []
        changes: Changes = {}
        worked_slots, toggled_slots = {}, diff.toggled_slots
        for staff_id, evaluator in self.staff_evaluators.items():
            toggled = tuple(toggled_slots[staff_id]) if staff_id in toggled_slots else ()
            result = evaluator.cache.get(toggled) or evaluator.evaluate_schedule(toggled)
            worked_slots[staff_id] = result.slots
            if result.cost:
                cost += result.cost
                items += result.cost_items
            if result.findings:
                staff_violations += result.findings
            if result.changes:
                changes |= result.changes
        group_violations, shared_items = self._group_evaluator.evaluate_schedules(worked_slots)
        violations = chain(
            check_started_slots(self._started_slots, self._initial_workers, diff.workers),
            check_agency_bookings(self._agencies, diff.bookings),
            staff_violations,
            group_violations,
        )
        coverage, prices = self._coverage, self.task.cover_prices
        workers = coverage.list_counted_workers(diff.workers)
        shortfalls = [] if prices else coverage.find_shortfalls(workers)
        penalties = list(coverage.compute_penalties(workers, prices)) if prices else []
        if penalties:
            shared_items.append(CostItem(CostKind.COVER, sum([penalty.cost for penalty in penalties])))
        cost += sum([item.cost for item in shared_items])
        return Inspection(
            limit_findings(violations),
            limit_findings(coverage.check_minimums(workers) if prices else coverage.check_overstaffing(workers)),
            shortfalls,
            penalties,
            Measures(sum([shortfall.open_count for shortfall in shortfalls]), cost, len(changes)),
            changes,
            worked_slots,
            items + shared_items,
        )
