"""One person's patterns as a decision diagram, with a layer for each date and a path for each pattern.

A diagram is compiled from the program's rows, so it depends on no rule. A node represents the partial sums of the rows
that are active at its date, and nodes with the same completions are merged.
"""

from itertools import product
from typing import NamedTuple

import numpy as np

from ...formulation.program import DayVariables
from .arrays import BoolArray, FloatArray, IntArray, compute_offsets, expand_groups, find_unique_rows

MAX_TABLE_SIZE = 20_000_000  # entries of a temporary array, which bounds the memory
_NO_LIMIT = 2**60


class Layer(NamedTuple):
    """One date of a diagram. Arcs are sorted by tail, every node has one, and the last layer's lead to node 0."""

    variables: IntArray
    choices: IntArray  # one row for each choice, which assigns a value to every variable
    tails: IntArray
    heads: IntArray
    labels: IntArray  # the index in `choices` of each arc
    penalties: IntArray  # of each arc; their sum along a path is the cost of its excess in the soft rows


class DenseRows(NamedTuple):
    """Rows over the variables of one diagram."""

    coefficients: IntArray  # indexed by variable, in the order of the layers, and by row
    lower: FloatArray
    upper: FloatArray
    prices: IntArray  # of each unit by which a soft row exceeds `upper`; 0 for a hard row


type Diagram = list[Layer]


def build_full_diagram(days: list[DayVariables]) -> Diagram:
    """Return the diagram of all assignments to `days` that set at most one cell on each date."""
    layers = []
    for cells, flags in days:
        cell_values = np.eye(len(cells) + 1, len(cells), -1, np.int64)
        flag_values = np.array(list(product((0, 1), repeat=len(flags))), np.int64)
        choices = np.hstack([np.repeat(cell_values, len(flag_values), 0), np.tile(flag_values, (len(cell_values), 1))])
        layers.append(_build_full_layer(np.array(cells + flags, np.int64), choices))
    return layers


def restrict_choices(diagram: Diagram, rows: DenseRows) -> Diagram | None:
    """Return the full `diagram` without the choices that violate the hard `rows`, which span one date each."""
    layers = []
    for layer, block in zip(diagram, _split_by_layer(diagram, rows), strict=True):
        active = block.any(0)
        sums = layer.choices @ block[:, active]
        choices = layer.choices[((rows.lower[active] <= sums) & (sums <= rows.upper[active])).all(1)]
        if not len(choices):
            return None
        layers.append(_build_full_layer(layer.variables, choices))
    return layers


def _build_full_layer(variables: IntArray, choices: IntArray) -> Layer:
    zeros = np.zeros(len(choices), np.int64)
    return Layer(variables, choices, zeros, zeros, np.arange(len(choices)), zeros)


def _split_by_layer(diagram: Diagram, rows: DenseRows) -> list[IntArray]:
    return np.split(rows.coefficients, np.cumsum([len(layer.variables) for layer in diagram])[:-1])


def count_arcs(diagram: Diagram) -> int:
    """Return the number of arcs in `diagram`."""
    return sum(len(layer.labels) for layer in diagram)


def restrict_diagram(diagram: Diagram, rows: DenseRows, max_arcs: float) -> tuple[Diagram | None, int]:
    """Return `diagram` with only the paths that satisfy the hard `rows`, and the number of arcs that were generated.

    The penalties of each path grow by the price of its excess in the soft rows.
    The diagram is None if no path remains, or if more than `max_arcs` arcs are generated.
    """
    blocks = _split_by_layer(diagram, rows)
    has_entry = np.array([block.any(0) for block in blocks])
    is_active = np.logical_or.accumulate(has_entry) & np.logical_or.accumulate(has_entry[::-1])[::-1]
    active_rows = [np.flatnonzero(mask) for mask in is_active]
    increments = [
        layer.choices @ block[:, active] for layer, block, active in zip(diagram, blocks, active_rows, strict=True)
    ]
    suffix_ranges = _compute_suffix_ranges(diagram, increments, is_active)

    layers, arc_count = [], 0
    nodes, sums = np.zeros(1, np.int64), np.zeros((1, len(active_rows[0])), np.int64)
    for day, (layer, active, (min_suffix, max_suffix)) in enumerate(
        zip(diagram, active_rows, suffix_ranges, strict=True)
    ):
        if len(nodes) * len(layer.choices) * (len(active) + 1) > MAX_TABLE_SIZE:
            return None, arc_count
        tails, source_arcs = expand_groups(compute_offsets(layer.tails, layer.tails[-1] + 1), nodes)
        heads, labels = layer.heads[source_arcs], layer.labels[source_arcs]
        sums = sums[tails] + increments[day][labels]
        lower, upper = rows.lower[active], rows.upper[active]
        penalties, prices = layer.penalties[source_arcs], rows.prices[active]
        if prices.any():
            # An excess is paid as soon as every completion has it, which merges all partial sums beyond the limit.
            soft_upper = np.where(prices > 0, upper, _NO_LIMIT).astype(np.int64)
            excess = (sums + (min_suffix - soft_upper)[heads]).clip(0)
            sums, penalties = sums - excess, penalties + excess @ prices
        min_totals, max_totals = sums + min_suffix[heads], sums + max_suffix[heads]
        feasible = np.flatnonzero(((min_totals <= upper) & (max_totals >= lower)).all(1))
        arc_count += len(feasible)
        if not len(feasible) or arc_count > max_arcs:
            return None, arc_count
        # All partial sums at which every completion satisfies a row are equivalent, so one value replaces them.
        canonical_sums = np.where(np.isfinite(upper), upper - max_suffix, lower - min_suffix).astype(np.int64)
        sums = np.where((max_totals <= upper) & (min_totals >= lower), canonical_sums[heads], sums)[feasible]
        sums = _align_columns(sums, is_active[day], is_active[day + 1]) if day + 1 < len(diagram) else sums[:, :0]
        representatives, new_heads = find_unique_rows(np.column_stack([heads[feasible], sums]))
        layers.append(
            layer._replace(
                tails=tails[feasible], heads=new_heads, labels=labels[feasible], penalties=penalties[feasible]
            )
        )
        nodes, sums = heads[feasible][representatives], sums[representatives]
    return _reduce_diagram(layers), arc_count


def _align_columns(table: IntArray, source: BoolArray, target: BoolArray) -> IntArray:
    """Convert `table` from one column for each row that is active in `source` to one for each in `target`."""
    aligned = np.zeros((len(table), np.count_nonzero(target)), np.int64)
    aligned[:, source[target]] = table[:, target[source]]
    return aligned


def _compute_suffix_ranges(
    diagram: Diagram, increments: list[IntArray], is_active: BoolArray
) -> list[tuple[IntArray, IntArray]]:
    """Return, for the heads of each layer, the minimum and the maximum that later dates add to each active row."""
    zeros = np.zeros((1, increments[-1].shape[1]), np.int64)
    ranges = [(zeros, zeros)]
    for day in range(len(diagram) - 1, 0, -1):
        layer, (minima, maxima), masks = diagram[day], ranges[-1], (is_active[day], is_active[day - 1])
        offsets, arc_increments = compute_offsets(layer.tails, layer.tails[-1] + 1)[:-1], increments[day][layer.labels]
        minima = np.minimum.reduceat(arc_increments + minima[layer.heads], offsets)
        maxima = np.maximum.reduceat(arc_increments + maxima[layer.heads], offsets)
        ranges.append((_align_columns(minima, *masks), _align_columns(maxima, *masks)))
    return ranges[::-1]


def _reduce_diagram(layers: Diagram) -> Diagram | None:
    """Remove the nodes without a completion and the unused choices, and merge nodes with the same completions."""
    reduced = []
    new_ids = np.zeros(1, np.int64)  # of the next layer's nodes; -1 for a removed node
    for day, layer in reversed(list(enumerate(layers))):
        successors = np.full((layers[day - 1].heads.max() + 1 if day else 1, len(layer.choices)), -1)
        successors[layer.tails, layer.labels] = new_ids[layer.heads]
        live_nodes = np.flatnonzero(successors.max(1) >= 0)
        if not len(live_nodes):
            return None
        penalties = np.zeros_like(successors)
        penalties[layer.tails, layer.labels] = layer.penalties * (new_ids[layer.heads] >= 0)
        signatures = np.hstack([successors, penalties]) if layer.penalties.any() else successors
        new_ids = np.full(len(successors), -1)
        representatives, new_ids[live_nodes] = find_unique_rows(signatures[live_nodes])
        kept = live_nodes[representatives]
        used = np.flatnonzero(successors[kept].max(0) >= 0)
        tails, labels = np.nonzero(successors[kept][:, used] >= 0)
        arcs = kept[tails], used[labels]
        reduced.append(Layer(layer.variables, layer.choices[used], tails, successors[arcs], labels, penalties[arcs]))
    return reduced[::-1]
