"""Decide from evidence whether a table's dates, such as 04/01/2027, are day first or month first."""

import datetime as dt
import re
from collections.abc import Callable, Collection, Iterable
from enum import IntEnum
from itertools import chain

from ...core.errors import InputError, quote_value
from ..tables.cells import Table
from ..tables.dates import describe_weekday_conflict, split_weekday
from .sources import Source

_NUMERIC_DATE = re.compile(r"(?<![\w/.:-])(\d\d?)([-/])(\d\d?)\2(?:\d\d){1,2}(?![\d/-])")
_YEARLESS_DATE = re.compile(r"(\d\d?)([-/])(\d\d?)")

type CandidateParser = Callable[[str], list[dt.date]]  # the day-first candidate comes first


class DateOrder(IntEnum):
    """The value is the index of the date among a text's candidates."""

    DAY_FIRST = 0
    MONTH_FIRST = -1


def list_cell_texts(tables: Iterable[Table]) -> set[str]:
    """Return the distinct texts in `tables`."""
    return {text for table in tables for text in chain.from_iterable(table.rows) if text}


def _find_orders(matches: Iterable[re.Match[str] | None]) -> set[DateOrder]:
    """Return each order that one of `matches` proves, by having a number above 12."""
    pairs = [(int(match[1]) > 12, int(match[3]) > 12) for match in matches if match]
    return {DateOrder.DAY_FIRST if first else DateOrder.MONTH_FIRST for first, second in pairs if first != second}


class DateOrderResolver:
    """Collects the evidence in `sources`.

    Attributes
    ----------
    declared_order
        The `date order` setting.
    """

    def __init__(self, sources: list[Source]) -> None:
        self.declared_order: DateOrder | None = None
        texts = list_cell_texts(table for source in sources for table in source.tables)
        self._ward_orders = _find_orders(_NUMERIC_DATE.search(text) for text in texts if len(text) <= 60)

    def resolve_grid_order(self, texts: Collection[str], parse: CandidateParser) -> DateOrder | None:
        """Return the order of a roster's `texts`: the one that they prove, or that makes more of them consecutive."""
        if orders := _find_orders(map(_NUMERIC_DATE.search, texts)):
            return orders.pop() if len(orders) == 1 else None
        pair_counts = {}
        for order in DateOrder:
            days = {dates[order].toordinal() for text in texts if (dates := parse(text))}
            pair_counts[order] = sum(day + 1 in days for day in days)
        if len(set(pair_counts.values())) == 1:
            return self.declared_order
        self._ward_orders.add(order := max(pair_counts, key=pair_counts.__getitem__))
        return order

    def resolve_order(
        self, texts: Collection[str], parse: CandidateParser, expected_dates: Collection[dt.date], min_match_count: int
    ) -> DateOrder | None:
        """Return the order of `texts`, which are the dates of one table, or None if the evidence does not decide it.

        The table's own dates and the setting take precedence. The other tables' order applies unless the opposite one
        puts more dates among `expected_dates`. Without any of these, an order applies if it alone puts every ambiguous
        date there, and there are at least `min_match_count` of them.
        """
        orders = _find_orders(_NUMERIC_DATE.search(text) or _YEARLESS_DATE.fullmatch(text) for text in texts)
        if self.declared_order is not None:
            orders.add(self.declared_order)
        if orders:
            return orders.pop() if len(orders) == 1 else None
        ambiguous = {tuple(dates) for text in texts if len(dates := parse(text)) > 1}
        counts = {order: sum(dates[order] in expected_dates for dates in ambiguous) for order in DateOrder}
        if len(self._ward_orders) == 1:
            (order,) = self._ward_orders
            return order if counts[order] == max(counts.values()) else None
        fitting = [order for order in DateOrder if counts[order] == len(ambiguous) >= min_match_count]
        return fitting[0] if len(fitting) == 1 else None


def select_date(text: str, parse: CandidateParser, order: DateOrder | None) -> dt.date:
    """Return the date `text` in `order`. Raise an InputError if it is invalid, or is ambiguous and `order` is None."""
    if not (dates := parse(text)):
        raise InputError(f"{quote_value(text)} is not a date; write it as YYYY-MM-DD")
    if order is None and len(dates) > 1:
        weekday = split_weekday(text)[1]
        if len(matches := [date for date in dates if date.weekday() == weekday]) != 1:
            remedy = "write it as YYYY-MM-DD, or add the setting `date order`"
            raise InputError(f"{quote_value(text)} could be {dates[0]} or {dates[1]}; {remedy}")
        return matches[0]
    date = dates[order or DateOrder.DAY_FIRST]
    if conflict := describe_weekday_conflict(text, date):
        raise InputError(f"{quote_value(text)} {conflict}")
    return date
