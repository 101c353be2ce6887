"""The decision variables: who works which slot, and how many workers each agency sends to it.

A cell is the variable of one worker and one slot.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from math import inf
from typing import NamedTuple

from ...core.limits import MAX_DAYS, MAX_HISTORY_DAYS, MAX_MINUTES, MAX_SHIFTS
from ...world.roster import Roster
from ...world.rules import BaseRule, MinConsecutiveDays, MinConsecutiveDaysOff
from ...world.task import Agency, Demand, Staff, Task, TaskKind
from .availability import find_unavailable_slots
from .expressions import ALWAYS, NEVER, ZERO, Expression, Variable, build_constant, build_indicator, sum_expressions
from .program import Program
from .series import DaySeries
from .timetable import DatedShift, Slot, Timetable

# Branch and price enumerates every combination of a date's flags. Any further flags stay in its master LP.
MAX_FLAGS_PER_DAY = 7


class Spacing(NamedTuple):
    """Limits on the time between one person's shifts. People with equal limits share their cliques."""

    rest_minutes: int = 0  # 0 still forbids overlapping shifts
    weekly_rests: frozenset[tuple[int, bool]] = frozenset()  # the minutes of each, and whether it needs a whole date
    successions: frozenset[tuple[int, int]] = frozenset()  # forbidden pairs of shift indexes


@dataclass
class BlockLimits:
    """Limits on runs of working days and of days off. The defaults restrict nothing."""

    min_work_days: int = 1
    min_days_off: int = 1
    max_work_days: int = MAX_DAYS + MAX_HISTORY_DAYS


@dataclass
class StaffVariables:
    """One person's cells, the strictest limits of the hard rules that bind them, and their auxiliary variables."""

    staff: Staff
    cells: list[Variable]  # by slot
    published: dict[int, Slot]  # by day; days off are absent
    past: list[DatedShift] = field(default_factory=list)  # the history and the started shifts, in chronological order
    first_open_day: int = 0  # the earlier dates are decided, and no later date has a started shift

    spacing: Spacing = field(default_factory=Spacing)
    blocks: BlockLimits = field(default_factory=BlockLimits)
    min_total_minutes: int = 0
    max_total_minutes: int | None = None
    max_week_shifts: int = 7 * MAX_SHIFTS  # the history may have several on a date
    max_week_minutes: int = MAX_MINUTES
    shift_capacity: dict[int, int] = field(default_factory=dict)  # the most shifts left in each week, by Monday

    weekends_off: dict[int, Variable] = field(default_factory=dict)  # by Monday; empty unless weekends are limited
    day_flags: dict[int, list[Variable]] = field(default_factory=lambda: defaultdict(list))  # other binary variables
    work_series: dict[tuple[int, ...], DaySeries] = field(default_factory=dict)  # a cache, by shift indexes

    def list_past_shifts(self, first_day: int, last_day: int) -> list[DatedShift]:
        """Return the shifts of `past` from `first_day` to `last_day`."""
        if first_day >= self.first_open_day:
            return []
        return [shift for shift in self.past if first_day <= shift.day <= last_day]

    def get_range_cells(self, slots: range) -> list[Variable]:
        """Return the cells of the consecutive `slots`, without `NEVER`. Faster than `get_cells`."""
        return list(filter(None, self.cells[slots.start : slots.stop]))

    def get_cells(self, slots: Iterable[Slot]) -> list[Variable]:
        """Return the cells of `slots`, without `NEVER`."""
        return list(filter(None, map(self.cells.__getitem__, slots)))


class Variables:
    """The cells of `task`. A started shift is `ALWAYS` and an impossible one `NEVER`, so neither adds a variable."""

    def __init__(self, task: Task) -> None:
        self.task, self.program, self.timetable = task, Program(), Timetable(task)
        self.breach_costs: list[Expression] = []  # of the soft rules
        # With a variable for each sum of cells, the soft rules have short rows, and the search can branch on the sum.
        self._uses_work_flags = self.uses_branch_and_price and any(rule.weight for rule in task.rules)
        self._work_flags: dict[tuple[Variable, ...], Expression] = {}  # by the cells that each sums
        self._dates, self._demand_rows = task.dates, {(row.date, row.shift): row for row in task.demand}
        self.demand = self._index_future_demand()
        published, history = self._index_published_slots(), self._index_history()
        self.people = [self._add_staff_variables(staff, published[staff.id], history[staff.id]) for staff in task.staff]
        self.bookings = [(agency, self._add_agency_variables(agency)) for agency in task.agencies.values()]
        # The id and the cells of each member of staff and each agency.
        self.workers = [(person.staff.id, person.cells) for person in self.people]
        self.workers += [(agency.id, cells) for agency, cells in self.bookings]

    @cached_property
    def uses_branch_and_price(self) -> bool:
        """True for the tasks whose LP relaxation over cells is weak: priced tasks, and plans with minimum runs."""
        has_minimum_run = any(
            isinstance(rule, MinConsecutiveDays | MinConsecutiveDaysOff) and rule.limit > 1 and rule.staff != ()
            for rule in self.task.rules
        )
        return self.task.kind is TaskKind.PRICED or (has_minimum_run and self.task.kind is TaskKind.PLAN)

    def add_limit(self, rule: BaseRule, total: Expression, limit: int) -> None:
        """Give `rule` a unit for each 1 by which `total` exceeds both `limit` and its value in the past alone.

        `total` grows with the work, so that value is its lower bound.
        """
        self.add_breach(rule, [total], max(limit, total.lower_bound))

    def add_breach(self, rule: BaseRule, totals: list[Expression], limit: int, unit_count: int = 1) -> Expression:
        """Give `rule` `unit_count` units for each 1 by which the largest of `totals` exceeds `limit`.

        A hard rule forbids the excess, and a soft rule pays for it. Return the excess.
        """
        if rule.weight is None:
            for total in totals:
                self.program.add_upper_limit(total, limit)
        elif rule.weight and any(total.upper_bound > limit for total in totals):
            excess = self.program.define_maximum([total.add_constant(-limit) for total in totals])
            self.breach_costs.append(excess.scale_terms(rule.weight * unit_count))
            return excess
        return ZERO

    def forbid_slots(self, person: StaffVariables, slots: Iterable[Slot]) -> None:
        """Make the free cells of `person` in `slots` constants, which stay out of every later row."""
        for slot in slots:
            if (cell := person.cells[slot]) > ALWAYS:
                self.program.upper[cell], person.cells[slot] = 0, NEVER

    def register_flag(self, person: StaffVariables, day: int, flag: Expression) -> None:
        """Assign the binary variable that defines `flag` to `person` and `day`, if it has one of its own."""
        for variable in flag.terms:
            if len(self.program.definitions.get(variable, ())) > 1 and self.program.upper[variable] == 1:
                person.day_flags[day].append(variable)

    def add_work_flag(
        self, person: StaffVariables, day: int, indicator: Expression, *, branch_priority: int
    ) -> Expression:
        """Return `indicator`, a sum of cells of `person` on `day`, as one variable with this `branch_priority`.

        If the date has too many flags already, return `indicator` itself.
        """
        key = tuple(indicator.terms)
        if len(key) > 1 and key not in self._work_flags and len(person.day_flags[day]) < MAX_FLAGS_PER_DAY - 1:
            self._work_flags[key] = flag = self.program.define_sum(indicator)
            person.day_flags[day] += flag.terms
            self.program.branch_priority |= dict.fromkeys(flag.terms, branch_priority)
        return self._work_flags.get(key, indicator)

    def get_work_series(self, person: StaffVariables, names: Collection[str] | None = None) -> DaySeries:
        """Return the series that is 1 where `person` works a shift with one of `names`, or any if that is None."""
        timetable, shifts = self.timetable, self.timetable.select_shifts(names)
        if shifts not in person.work_series:
            history = [0] * -timetable.first_day
            for shift in person.past:
                if shift.day < 0 and shift.shift in shifts:
                    history[shift.day] = 1
            columns = [person.cells[shift :: timetable.shift_count] for shift in shifts]
            days = list(map(build_indicator, zip(*columns, strict=True))) or [ZERO] * timetable.day_count
            if self._uses_work_flags:
                priority = 2 if len(shifts) == timetable.shift_count else 1
                days = [self.add_work_flag(person, *pair, branch_priority=priority) for pair in enumerate(days)]
            person.work_series[shifts] = DaySeries(self.program, history, days)
        return person.work_series[shifts]

    def count_shifts(self, person: StaffVariables, names: Collection[str] | None = None) -> Expression:
        """Return the shifts of `person` in the horizon that have one of `names`, or all of them if that is None."""
        columns = [person.cells[shift :: self.timetable.shift_count] for shift in self.timetable.select_shifts(names)]
        return sum_expressions(list(map(build_indicator, zip(*columns, strict=True))))

    def build_load_series(self, person: StaffVariables, *, in_minutes: bool) -> DaySeries:
        """Return the worked minutes of `person` on each date if `in_minutes` is set, and else the number of shifts."""
        timetable, days = self.timetable, []
        history = [0] * -timetable.first_day
        for shift in person.past:
            if shift.day < 0:
                history[shift.day] += shift.worked_minutes if in_minutes else 1
        loads = timetable.worked_minutes if in_minutes else [1] * len(person.cells)
        for day in range(timetable.day_count):
            terms = {
                cell: loads[slot] for slot in timetable.get_slots(day) if (cell := person.cells[slot]) and loads[slot]
            }
            days.append(
                build_constant(terms[ALWAYS])
                if ALWAYS in terms
                else Expression(terms, 0, 0, max(terms.values(), default=0))
            )
        return DaySeries(self.program, history, days)

    def list_bound_staff(self, rule: BaseRule) -> list[StaffVariables]:
        """Return the people whom `rule` binds."""
        return [person for person in self.people if rule.binds_staff(person.staff.id)]

    def get_demand(self, day: int, name: str) -> Demand:
        """Return the demand on `day` for the shift or the period `name`."""
        rows, date = self._demand_rows, self._dates[day]
        return rows.get((date, name)) or rows.get((None, name)) or Demand(name, 0)

    def decode_roster(self, values: list[int]) -> Roster:
        """Return the roster of the solution `values`, with each shift's workers sorted by id."""
        ids_by_slot: list[list[str]] = [[] for _ in self.timetable.starts]
        for worker_id, cells in sorted(self.workers):
            for slot, cell in enumerate(cells):
                if values[cell]:
                    ids_by_slot[slot] += [worker_id] * values[cell]
        slot_ids = iter(ids_by_slot)
        return {date: {shift.id: next(slot_ids) for shift in self.task.shifts} for date in self.timetable.dates}

    def _index_future_demand(self) -> dict[Slot, Demand]:
        pairs = ((day, shift.id) for day in range(self.task.days) for shift in self.task.shifts)
        return {slot: self.get_demand(*pair) for slot, pair in enumerate(pairs) if not self.timetable.started[slot]}

    def _index_history(self) -> dict[str, list[DatedShift]]:
        timetable = self.timetable
        history: dict[str, list[DatedShift]] = {staff.id: [] for staff in self.task.staff}
        for day, date in enumerate(sorted(self.task.history), timetable.first_day):
            for shift_id, staff_ids in self.task.history[date].items():
                shift = timetable.build_dated_shift(day, timetable.shift_index[shift_id])
                for staff_id in staff_ids:
                    history[staff_id].append(shift)
        return history

    def _index_published_slots(self) -> dict[str, dict[int, Slot]]:
        roster = self.task.initial_roster
        published: dict[str, dict[int, Slot]] = {staff.id: {} for staff in self.task.staff}
        for day, date in enumerate(self.timetable.dates):
            for shift, staff_ids in roster[date].items():
                for staff_id in staff_ids:
                    published[staff_id][day] = self.timetable.get_slot(day, shift)
        return published

    def _add_staff_variables(self, staff: Staff, published: dict[int, Slot], past: list[DatedShift]) -> StaffVariables:
        timetable, skills = self.timetable, set(staff.skills)
        cells = [NEVER] * len(timetable.starts)
        first_open_day = next(iter(self.demand), len(cells)) // timetable.shift_count
        for day, slot in published.items():
            if timetable.started[slot]:
                cells[slot], first_open_day = ALWAYS, max(first_open_day, day + 1)
                past.append(timetable.build_dated_shift(day, slot % timetable.shift_count))
        past.sort()
        unavailable = find_unavailable_slots(timetable, staff, published)
        # A shift without demand can be worked at the price of a surplus, or by someone who does not count.
        ignores_capacity = self.task.kind is TaskKind.PRICED or staff.supernumerary
        first_slot, past_end = first_open_day * timetable.shift_count, max((shift.end for shift in past), default=-inf)
        slots = [
            slot
            for slot, row in self.demand.items()
            if slot >= first_slot
            and (ignores_capacity or row.capacity)
            and slot not in unavailable
            and timetable.starts[slot] >= past_end
            and skills.issuperset(row.requires)
        ]
        for slot, cell in zip(slots, self.program.add_flags(len(slots)), strict=True):
            cells[slot] = cell
        return StaffVariables(staff, cells, published, past, first_open_day)

    def _add_agency_variables(self, agency: Agency) -> list[Variable]:
        cells = [NEVER] * len(self.timetable.starts)
        for slot, row in self.demand.items():
            if (max_count := min(row.capacity, agency.per_day)) and set(agency.skills).issuperset(row.requires):
                cells[slot] = self.program.add_variable(max_count)
        return cells
