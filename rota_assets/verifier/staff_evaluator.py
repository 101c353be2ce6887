"""Evaluate one staff member's schedule: its rule violations, its cost and its changes from the published one."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from operator import attrgetter

from msgspec import Struct

from ..world.rules import Rule
from ..world.score import Finding
from ..world.task import Repair, Staff, Task, Wish
from .availability import Restriction, list_restrictions
from .breaches import Breach, build_rule_finding, index_units, subtract_past
from .cost_items import CostItem, CostKind, build_rule_item
from .findings import MAX_GATE_FINDINGS
from .hard_rules import check_built_in_rules
from .rules import GROUP_CHECKS, RULE_CHECKS
from .staff_schedule import StaffHistory, StaffSchedule, build_schedule
from .timetable import Slot, Timetable, WorkersBySlot

_CACHE_SIZE = 8
_NO_HISTORY = StaffHistory()
# Looking up an enum member is slow for `evaluate_schedule`.
_WAGES, _OVERTIME, _PREMIUMS = CostKind.WAGES, CostKind.OVERTIME, CostKind.PREMIUMS
_CALL_INS, _WISHES = CostKind.CALL_INS, CostKind.WISHES
_get_index = attrgetter("index")


class Change(Struct, frozen=True, gc=False):
    """The `published` and the `final` slot of a person-date on which they differ. None is a day off."""

    published: Slot | None
    final: Slot | None


_NO_CHANGE = Change(None, None)
type Changes = dict[tuple[str, str], Change]  # by staff id and date


class StaffEvaluation(Struct, frozen=True, gc=False):
    """The `slots` that one staff member works, with their hard-rule `findings`, `cost` and `changes`."""

    slots: tuple[Slot, ...]
    findings: tuple[Finding, ...]
    cost: int
    cost_items: tuple[CostItem, ...]
    changes: Changes


class StaffEvaluator(Struct, frozen=True, gc=False):
    """Evaluates schedules of one staff member.

    A trainer keeps thousands of these, so fields are tuples where possible: the garbage collector untracks them.
    """

    staff: Staff
    repair: Repair | None
    timetable: Timetable
    staff_history: StaffHistory
    initial_slots: tuple[Slot, ...]
    started_slots: tuple[Slot, ...]  # the start of `initial_slots`
    first_undecided_day: int
    rules: tuple[tuple[int, Rule], ...]  # with their indexes in the task
    wishes: Sequence[Wish]
    restrictions: tuple[Restriction, ...]
    limited_skills: tuple[str, ...] | None  # None if the staff member has every skill that any shift requires
    has_premiums: bool
    past_units: dict[Rule, dict[Hashable, int]]  # filled on demand
    cache: dict[tuple[Slot, ...], StaffEvaluation]

    @property
    def history(self) -> tuple[Slot, ...]:
        """The slots that the staff member worked before the horizon, in order."""
        return self.staff_history.slots

    def evaluate_schedule(self, toggled_slots: tuple[Slot, ...]) -> StaffEvaluation:
        """Evaluate the initial schedule with each of `toggled_slots` added if absent and removed if present.

        Rosters of one task share most of their schedules, especially the published ones, so the result is stored in
        `cache`. The caller looks there first, which saves a call for each unchanged schedule.
        """
        slots, changes, call_in_count = (
            self._toggle_slots(toggled_slots)
            if self.repair and toggled_slots
            else (toggled_slots or self.initial_slots, {}, 0)
        )
        schedule, timetable = self.build_schedule(slots), self.timetable
        items = self._list_pay_items(schedule, toggled_slots, call_in_count)
        findings = list(check_built_in_rules(schedule, self.restrictions, self.limited_skills))
        for index, rule in self.rules:
            is_needed = rule.weight if rule.weight is not None else len(findings) < MAX_GATE_FINDINGS
            if is_needed and (breaches := list(RULE_CHECKS[type(rule)](rule, schedule, timetable))):
                breaches = self.excuse_past(rule, breaches)
                if rule.weight is None:
                    findings += [build_rule_finding(rule, breach, schedule.staff_id) for breach in breaches]
                elif units := sum([breach.units for breach in breaches]):
                    items.append(build_rule_item(rule, index, units, (schedule.staff_id,)))
        if len(self.cache) >= _CACHE_SIZE:
            self.cache.clear()
        evaluation = StaffEvaluation(slots, tuple(findings), sum([item.cost for item in items]), tuple(items), changes)
        return self.cache.setdefault(toggled_slots, evaluation)

    def build_schedule(self, slots: tuple[Slot, ...]) -> StaffSchedule:
        """Return the schedule in which the staff member works their history, and then the ordered `slots`."""
        return build_schedule(self.staff.id, self.staff_history, slots, self.first_undecided_day, self.timetable)

    def excuse_past(self, rule: Rule, breaches: list[Breach]) -> list[Breach]:
        """Return what remains of the staff member's `breaches` of `rule` without those of the past alone."""
        if (past_units := self.past_units.get(rule)) is None:
            past_breaches = RULE_CHECKS[type(rule)](rule, self.build_schedule(self.started_slots), self.timetable)
            past_units = self.past_units[rule] = index_units(past_breaches)
        return list(subtract_past(breaches, past_units))

    def _list_pay_items(
        self, schedule: StaffSchedule, toggled_slots: tuple[Slot, ...], call_in_count: int
    ) -> list[CostItem]:
        """Return the items of `schedule` other than the soft rules. Of `toggled_slots`, the new ones pay premiums."""
        staff, staff_ids, slots, items = self.staff, (self.staff.id,), schedule.horizon_slots, []
        if not self.repair:
            wages = sum([_compute_pay(staff.wage, slot.minutes) for slot in slots])
            items.append(CostItem(_WAGES, wages, staff_ids))
        else:
            if call_in_count:
                items.append(CostItem(_CALL_INS, call_in_count * self.repair.call_in_premium, staff_ids))
            if (overtime_minutes := schedule.total_minutes - (staff.contract_minutes or 0)) > 0:
                items.append(CostItem(_OVERTIME, _compute_pay(staff.overtime_wage or 0, overtime_minutes), staff_ids))
        if self.has_premiums and toggled_slots:
            new_slots = set(toggled_slots).difference(self.initial_slots)
            premiums = sum([-(-staff.wage * slot.minutes * slot.premium_percent // 6000) for slot in new_slots])
            items.append(CostItem(_PREMIUMS, premiums, staff_ids))
        if self.wishes:
            items.append(CostItem(_WISHES, self._compute_wish_cost(slots), staff_ids))
        return items

    def _toggle_slots(self, toggled_slots: tuple[Slot, ...]) -> tuple[tuple[Slot, ...], Changes, int]:
        """Return the resulting slots, their changes, and the number of changes that leave the person working."""
        staff_id, slots, call_in_count = self.staff.id, list(self.initial_slots), 0
        changes: Changes = {}
        for slot in toggled_slots:
            previous = changes.get(key := (staff_id, slot.date), _NO_CHANGE)
            index = bisect_left(slots, slot.index, key=_get_index)
            if index < len(slots) and slots[index] is slot:
                changes[key] = Change(slots.pop(index), previous.final)
            else:
                slots.insert(index, slot)
                changes[key] = Change(previous.published, slot)
                call_in_count += previous.final is None
        return tuple(slots), changes, call_in_count

    def _compute_wish_cost(self, slots: tuple[Slot, ...]) -> int:
        worked, get_day = {(slot.day, name) for slot in slots for name in slot.names}, self.timetable.get_day
        return sum(
            [
                wish.weight
                for wish in self.wishes
                if ((get_day(wish.date), wish.shift) in worked) != (wish.kind == "for")
            ]
        )


def build_staff_evaluators(
    task: Task, timetable: Timetable, initial_workers: WorkersBySlot
) -> dict[str, StaffEvaluator]:
    """Return an evaluator for each staff id of `task`, given its `timetable` and its `initial_workers`."""
    initial_slots = _group_slots_by_staff(timetable.slots, initial_workers)
    history_workers = (task.history[slot.date].get(slot.shift, ()) for slot in timetable.history_slots)
    histories = {
        staff_id: StaffHistory.from_slots(slots, timetable)
        for staff_id, slots in _group_slots_by_staff(timetable.history_slots, history_workers).items()
    }
    wishes: dict[str, list[Wish]] = defaultdict(list)
    for wish in task.wishes:
        wishes[wish.staff].append(wish)
    rules: dict[str, list[tuple[int, Rule]]] = {staff.id: [] for staff in task.staff}
    for entry in enumerate(task.rules):
        if type(rule := entry[1]) not in GROUP_CHECKS:
            for staff_id in rules if rule.staff is None else rule.staff:
                rules[staff_id].append(entry)
    required_skills = {skill for row in task.demand for skill in row.requires}
    first_future_day = timetable.future_slots[0].day if timetable.future_slots else task.days
    evaluators = {}
    for staff in task.staff:
        slots = tuple(initial_slots[staff.id])
        started_slots = tuple([slot for slot in slots if slot.started])
        evaluators[staff.id] = StaffEvaluator(
            staff,
            task.repair,
            timetable,
            histories.get(staff.id, _NO_HISTORY),
            slots,
            started_slots,
            max(first_future_day, started_slots[-1].day + 1) if started_slots else first_future_day,
            tuple(rules[staff.id]),
            wishes.get(staff.id, ()),
            list_restrictions(staff, slots, timetable),
            None if required_skills.issubset(staff.skills) else staff.skills,
            bool(task.premiums),
            {},
            {},
        )
    return evaluators


def _group_slots_by_staff(slots: list[Slot], workers: Iterable[Sequence[str]]) -> defaultdict[str, list[Slot]]:
    slots_by_staff = defaultdict(list)
    for slot, staff_ids in zip(slots, workers, strict=True):
        for staff_id in staff_ids:
            slots_by_staff[staff_id].append(slot)
    return slots_by_staff


def _compute_pay(hourly_wage: int, minutes: int) -> int:
    """Return the pay for `minutes` at `hourly_wage`, rounded up."""
    return -(-hourly_wage * minutes // 60)
