"""Checks of the rules that compare the schedules of several people."""

from collections import defaultdict

from ...world import rules
from ..breaches import Breach, Breaches, SlotsByStaff, register_group_check
from ..findings import format_count
from ..timetable import Timetable


@register_group_check(rules.NotTogether)
def check_not_together(rule: rules.NotTogether, schedules: SlotsByStaff, timetable: Timetable) -> Breaches:
    ids_by_shift: dict[tuple[str, str], list[str]] = defaultdict(list)  # by date and shift type
    for staff_id, slots in schedules.items():
        for slot in slots:
            ids_by_shift[slot.date, slot.names[1]].append(staff_id)
    for (date, shift), staff_ids in sorted([entry for entry in ids_by_shift.items() if len(entry[1]) > 1]):
        message = f"{' and '.join(staff_ids)} work the {shift} shift on {date} together; they must be kept apart."
        yield Breach((date, shift), len(staff_ids) - 1, message, date, shift)


@register_group_check(rules.MaxSpread)
def check_max_spread(rule: rules.MaxSpread, schedules: SlotsByStaff, timetable: Timetable) -> Breaches:
    shift_ids = timetable.select_shift_ids(rule.shifts)
    counts = {
        staff_id: len([slot for slot in slots if slot.shift in shift_ids]) for staff_id, slots in schedules.items()
    }
    if counts and (spread := max(counts.values()) - min(counts.values())) > rule.limit:
        most_id, fewest_id = max(counts, key=counts.__getitem__), min(counts, key=counts.__getitem__)
        noun = f"{' or '.join(rule.shifts)} shift" if rule.shifts else "shift"
        message = (
            f"{most_id} works {format_count(counts[most_id], noun)} and {fewest_id} works {counts[fewest_id]}; "
            f"the largest difference allowed is {rule.limit}."
        )
        yield Breach(None, spread - rule.limit, message, timetable.dates[-1])
