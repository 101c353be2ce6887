"""One person's variables in the textbook model, arranged by date."""

from collections import defaultdict
from collections.abc import Iterator

from ..world.task import Task
from .program import Terms
from .slots import DAY_MINUTES, Slot

type Cell = tuple[Slot, int]  # a slot, and the binary variable that is 1 if the person works it


class Schedule:
    """What one person of `task` can work or has worked. The variable of a shift in the past is fixed to 1.

    Parameters
    ----------
    task
        The task.
    history
        The cells that the person worked before the horizon.
    cells
        The cells of the horizon. A date with a started shift of the person has no other cell.
    closed_days
        The days of the horizon on which every shift has started.
    """

    def __init__(self, task: Task, history: list[Cell], cells: list[Cell], closed_days: set[int]) -> None:
        self.task, self.cells = task, cells
        self.first_day = -len(task.history)
        self.mondays = range(-task.start.weekday(), task.days, 7)  # of the weeks that touch the horizon
        self.past = [*history, *(cell for cell in cells if cell[0].has_started)]
        self.future = [cell for cell in cells if not cell[0].has_started]
        self.decided_days = closed_days | {slot.day for slot, _ in cells if slot.has_started}  # of the horizon
        self._cells_by_day: dict[int, list[Cell]] = {}
        for cell in (*history, *cells):
            self._cells_by_day.setdefault(cell[0].day, []).append(cell)
        # By some variables of one day, and a later day: the variables of that day that they exclude. Each entry
        # becomes one row, which is tighter than a row for each rule.
        self.conflicts: defaultdict[tuple[tuple[int, ...], int], set[int]] = defaultdict(set)

    def list_cells(self, first_day: int, day_count: int = 1) -> list[Cell]:
        """Return the cells of `day_count` days from `first_day`, in the history and the horizon."""
        days = range(max(first_day, self.first_day), min(first_day + day_count, self.task.days))
        return [cell for day in days for cell in self._cells_by_day.get(day, ())]

    def build_work_terms(self, day: int, shifts: tuple[str, ...] | None = None, sign: int = 1) -> Terms:
        """Return terms whose sum is `sign` if the person works one of `shifts` on `day`, and otherwise 0."""
        variables = [variable for slot, variable in self._cells_by_day.get(day, ()) if slot.has_name(shifts)]
        return dict.fromkeys(variables[:1] if day < 0 else variables, sign)  # the history can have double shifts

    def list_undecided_days(self) -> list[int]:
        """Return the days of the horizon on which the past does not determine whether the person works."""
        return [day for day in range(self.task.days) if day not in self.decided_days]

    def list_undecided_rests(self) -> list[Cell]:
        """Return the cells whose next shift is not in the past: the last past one, and the future ones."""
        return sorted(self.past, key=lambda cell: (cell[0].start, cell[0].end))[-1:] + self.future

    def iter_early_starts(self, first: Slot, minutes: int) -> Iterator[tuple[int, list[Cell]]]:
        """Yield each later day of the horizon with its cells, if any, that start less than `minutes` after `first`."""
        # A shift ends by the end of the next date, and a clock change of up to 3 hours delays the rest's local end.
        day_count = 3 + (minutes + 3 * 60) // DAY_MINUTES
        for day in range(max(first.day + 1, 0), min(first.day + day_count, self.task.days)):
            if cells := [cell for cell in self._cells_by_day.get(day, ()) if cell[0].start < first.end + minutes]:
                yield day, cells
