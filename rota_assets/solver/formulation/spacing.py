"""Conflicts between a person's shifts: one shift a day, minimum rest, forbidden successions and the weekly rest.

All of these are mutual exclusions, so they share rows. Each row is a maximal clique of slots and weekly rest options,
of which at most one can be chosen. That gives fewer and tighter rows than one row for each conflicting pair.
"""

from itertools import chain

from .expressions import ALWAYS, NEVER, Variable
from .program import Program, Row
from .timetable import Slot, Timetable
from .variables import Spacing, StaffVariables, Variables
from .weekly_rest import RestOption, WeeklyRestEncoder
from .windows import expand_windows, limit_running_total, list_conflict_steps


def add_spacing(model: Variables) -> None:
    """Add the clique rows of every person to `model`."""
    people_by_spacing: dict[Spacing, list[StaffVariables]] = {}
    for person in model.people:
        people_by_spacing.setdefault(person.spacing, []).append(person)
    for spacing, people in people_by_spacing.items():
        _add_group_spacing(model, spacing, people)


def _add_group_spacing(model: Variables, spacing: Spacing, people: list[StaffVariables]) -> None:
    timetable, program = model.timetable, model.program
    steps = list_conflict_steps(timetable, spacing.rest_minutes)
    cliques = expand_windows(steps)
    if cliques is None:
        for person in people:
            limit_running_total(program, _list_free_cells(person), steps, 1)
    cliques = [*(cliques or ()), *(list(timetable.get_slots(day)) for day in range(timetable.day_count))]
    cliques = _keep_maximal_cliques([*cliques, *_list_succession_cliques(timetable, spacing)])

    rest_encoder = WeeklyRestEncoder(timetable, spacing.weekly_rests)
    rows = _build_exclusion_rows(cliques, rest_encoder.option_groups, timetable.shift_count)
    rows.sort(key=lambda row: (row[0][0], row[0][-1]))
    weekend_cliques = {
        monday: _restrict_cliques(cliques, timetable.get_slots(monday + 5, 2)) for monday in timetable.mondays
    }
    for person in people:
        rest_flags, get_cell = rest_encoder.add_option_flags(program, person), _list_free_cells(person).__getitem__
        groups = [
            [*flags, *filter(None, map(rest_flags.get, numbers))]
            for clique, numbers in rows
            if (flags := list(filter(None, map(get_cell, clique))))
        ]
        _add_clique_rows(program, groups)
        for monday, off_flag in person.weekends_off.items():
            _add_clique_rows(program, [[off_flag, *person.get_cells(clique)] for clique in weekend_cliques[monday]])


def _list_free_cells(person: StaffVariables) -> list[Variable]:
    """The past needs no row: its own conflicts are excused, and the cells that conflict with it are `NEVER`."""
    return [NEVER if cell == ALWAYS else cell for cell in person.cells]


def _add_clique_rows(program: Program, groups: list[list[Variable]]) -> None:
    """`groups` is in chronological order. A group that is a subset of its neighbour needs no row."""
    maximal: list[set[Variable]] = []
    for flags in groups:
        if len(flags) > 1:
            members = set(flags)
            if maximal and members <= maximal[-1]:
                continue
            while maximal and maximal[-1] <= members:
                maximal.pop()
            maximal.append(members)
    for members in maximal:
        program.rows.append(Row(sorted(members), None, None, 1))


def _restrict_cliques(cliques: list[list[Slot]], slots: range) -> list[list[Slot]]:
    overlapping = (clique for clique in cliques if clique[0] < slots.stop and clique[-1] >= slots.start)
    return sorted([slot for slot in clique if slot in slots] for clique in overlapping)


def _list_succession_cliques(timetable: Timetable, spacing: Spacing) -> list[list[Slot]]:
    """For each first shift of a succession: the later slots that it excludes, and all slots that exclude those."""
    starts, ends, shift_count = timetable.starts, timetable.ends, timetable.shift_count

    def has_conflict(first: Slot, second: Slot) -> bool:
        lacks_rest = starts[first] <= starts[second] < ends[first] + spacing.rest_minutes
        return lacks_rest or (first % shift_count, second % shift_count) in spacing.successions

    cliques = []
    for shift in sorted({first for first, _ in spacing.successions}):
        for day in range(timetable.day_count - 1):
            excluded = [
                second for second in timetable.get_slots(day + 1) if has_conflict(day * shift_count + shift, second)
            ]
            cliques.append(
                [first for first in timetable.get_slots(day) if all(has_conflict(first, second) for second in excluded)]
                + excluded
            )
    return cliques


def _keep_maximal_cliques(cliques: list[list[Slot]]) -> list[list[Slot]]:
    """Return the `cliques` that are not a subset of another, each sorted."""
    maximal = []
    cliques_by_slot: dict[Slot, list[set[Slot]]] = {}
    for clique in sorted(cliques, key=len, reverse=True):
        members = set(clique)
        if not any(map(members.issubset, cliques_by_slot.get(clique[0], ()))):
            maximal.append(sorted(clique))
            for slot in clique:
                cliques_by_slot.setdefault(slot, []).append(members)
    return maximal


def _build_exclusion_rows(
    cliques: list[list[Slot]], option_groups: list[list[RestOption]], shift_count: int
) -> list[tuple[list[Slot], list[int]]]:
    """Pair each clique with the numbers of the options that block all of it. Extends `cliques` to every blocked slot.

    Options of different groups can be chosen together, such as two weeks' rests that both block the Sunday night
    between them. A clique therefore gets a separate row for each group.
    """
    indexes_by_first_slot: dict[Slot, list[int]] = {}
    for index, clique in enumerate(cliques):
        indexes_by_first_slot.setdefault(clique[0], []).append(index)

    def list_blocked_cliques(option: RestOption) -> list[int]:
        blocked = set(option.slots)
        return [
            index
            for slot in option.slots
            for index in indexes_by_first_slot.get(slot, ())
            if blocked.issuperset(cliques[index])
        ]

    for option in chain.from_iterable(option_groups):
        uncovered = set(option.slots).difference(*(cliques[index] for index in list_blocked_cliques(option)))
        for day in sorted({slot // shift_count for slot in uncovered}):
            cliques.append([slot for slot in option.slots if slot // shift_count == day])
            indexes_by_first_slot.setdefault(cliques[-1][0], []).append(len(cliques) - 1)
    excluded: list[dict[int, list[int]]] = [{} for _ in cliques]
    for group_index, options in enumerate(option_groups):
        for option in options:
            for index in list_blocked_cliques(option):
                excluded[index].setdefault(group_index, []).append(option.number)
    return [
        (clique, numbers)
        for clique, by_group in zip(cliques, excluded, strict=True)
        for numbers in list(by_group.values()) or [[]]
    ]
