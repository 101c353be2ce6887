"""A quantity that one person has on each date of the history and the horizon, and its sums over ranges of dates."""

from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate
from math import gcd

from . import windows
from .expressions import ONE, ZERO, Expression, build_constant, sum_expressions
from .program import Program

_ENTRIES_PER_WINDOW_SLOT = 4  # a sum over dates may be wider than a clique, because there is only one for each date


class DaySeries:
    """The constants `history`, followed by one of `days` for each date of the horizon. Day 0 is the horizon's first.

    No variable occurs in two of `days`, and none of them is negative. Long sums add running totals to `program`.
    """

    def __init__(self, program: Program, history: list[int], days: list[Expression]) -> None:
        self._program, self._history, self._days = program, history, days
        self.first_day, self.end_day = -len(history), len(days)
        self._running_totals = [ZERO]  # of the first 0, 1, ... dates of the horizon
        self._block_maxima: dict[tuple[int, int], Expression] = {}  # by first day and size

    def get_day(self, day: int) -> Expression:
        """Return the value on `day`, which is 0 outside the history and the horizon."""
        if day < 0:
            return build_constant(self._history[day]) if day >= self.first_day else ZERO
        return self._days[day] if day < self.end_day else ZERO

    def sum_days(self, first_day: int, last_day: int) -> Expression:
        """Return the sum from `first_day` to `last_day`."""
        offset, end_day = self.first_day, self.end_day
        start = min(max(first_day, offset), end_day)
        stop = max(min(last_day + 1, end_day), start)
        entry_counts, constants, lower_bounds, upper_bounds = self._prefix_sums
        left, right = start - offset, stop - offset
        bounds = lower_bounds[right] - lower_bounds[left], upper_bounds[right] - upper_bounds[left]
        if entry_counts[right] - entry_counts[left] <= _ENTRIES_PER_WINDOW_SLOT * windows.MAX_WINDOW_SIZE:
            terms = dict(self._entries[entry_counts[left] : entry_counts[right]])
            return Expression(terms, constants[right] - constants[left], *bounds)
        total = sum_expressions([self._get_total(stop), self._get_total(max(start, 0)).negate_terms()])
        return Expression(total.terms, total.constant + sum(self._history[left:]), *bounds)

    def list_block_maxima(self, first_day: int, end_day: int) -> Iterator[Expression]:
        """Yield the maxima of a few blocks that cover the horizon's dates from `first_day` to before `end_day`."""
        while first_day < end_day:
            # The blocks are aligned to their size, a power of two, so that all ranges share them.
            size = gcd(first_day, 1 << (end_day - first_day).bit_length() - 1)
            yield self._get_block_maximum(first_day, size)
            first_day += size

    def sum_horizon(self) -> Expression:
        """Return the sum over the horizon, without a running total."""
        return sum_expressions(self._days)

    def build_complement(self) -> DaySeries:
        """Return the series that is 1 where this series of zeros and ones is 0."""
        days = [sum_expressions([ONE, day.negate_terms()]) for day in self._days]
        return DaySeries(self._program, [1 - value for value in self._history], days)

    @cached_property
    def _entries(self) -> list[tuple[int, int]]:
        return [entry for day in self._days for entry in day.terms.items()]

    @cached_property
    def _prefix_sums(self) -> list[list[int]]:
        """The prefix sums of the number of terms, the constant, the lower bound and the upper bound."""
        terms, *columns = zip(*self._days, strict=True)
        return [
            list(accumulate([0] * len(self._history) + list(map(len, terms)), initial=0)),
            *(list(accumulate([*self._history, *column], initial=0)) for column in columns),
        ]

    def _get_block_maximum(self, first_day: int, size: int) -> Expression:
        if size == 1:
            return self._days[first_day]
        if (first_day, size) not in self._block_maxima:
            halves = [self._get_block_maximum(day, size // 2) for day in (first_day, first_day + size // 2)]
            self._block_maxima[first_day, size] = self._program.define_maximum(halves)
        return self._block_maxima[first_day, size]

    def _get_total(self, day_count: int) -> Expression:
        """Return the sum over the horizon's first `day_count` dates, as one variable and a constant."""
        totals = self._running_totals
        for day in self._days[len(totals) - 1 : day_count]:
            totals.append(self._program.define_sum(sum_expressions([totals[-1], day])))
        return totals[day_count]
