"""Evaluate the rules that compare the schedules of several people."""

from ..world.score import Finding
from ..world.task import Task
from .breaches import SlotsByStaff, build_rule_finding, index_units, subtract_past
from .cost_items import CostItem, build_rule_item
from .rules import GROUP_CHECKS
from .timetable import Timetable


class GroupEvaluator:
    """Evaluates the group rules of `task`, given its `timetable` and each person's `started_slots`."""

    def __init__(self, task: Task, timetable: Timetable, started_slots: SlotsByStaff) -> None:
        self._timetable = timetable
        self._rules = []
        for index, rule in enumerate(task.rules):
            if check := GROUP_CHECKS.get(type(rule)):
                past = started_slots if rule.staff is None else {name: started_slots[name] for name in rule.staff}
                self._rules.append((index, rule, tuple(past), index_units(check(rule, past, timetable))))

    def evaluate_schedules(self, worked_slots: SlotsByStaff) -> tuple[list[Finding], list[CostItem]]:
        """Return the findings of the hard rules and the items of the soft ones, for each person's `worked_slots`."""
        findings: list[Finding] = []
        items: list[CostItem] = []
        for index, rule, staff_ids, past_units in self._rules:
            schedules = {staff_id: worked_slots[staff_id] for staff_id in staff_ids}
            breaches = subtract_past(GROUP_CHECKS[type(rule)](rule, schedules, self._timetable), past_units)
            if rule.weight is None:
                findings += [build_rule_finding(rule, breach, None) for breach in breaches]
            elif units := sum([breach.units for breach in breaches]):
                items.append(build_rule_item(rule, index, units))
        return findings, items
