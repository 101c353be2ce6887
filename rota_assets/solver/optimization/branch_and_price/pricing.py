"""The pricing problem: a shortest path in each person's diagram, for all people in one pass over the dates."""

from math import inf
from typing import NamedTuple

import numpy as np

from ..budget import Budget
from .arrays import BoolArray, FloatArray, IntArray, compute_offsets, expand_groups, find_unique_rows
from .compilation import Compilation
from .diagram import Diagram

_TIME_PER_LAYER = 2e-5
_TIME_PER_ARC = 2.5e-9
_PASSES_PER_PRUNING = 4


class ChoiceIndex:
    """Numbers the choices of all diagrams of `compilation`.

    A choice is what one person does on one date, and the penalty for it. A pattern is an array with one choice for each
    date. An arc has one label, which stands for consecutive choices that differ only in equivalent cells.
    """

    def __init__(self, compilation: Compilation) -> None:
        layers, representatives = (
            [layer for diagram in compilation.diagrams for layer in diagram],
            compilation.representatives,
        )
        self._layer_count, variable_count = len(layers), len(representatives)
        self.arc_labels: list[IntArray] = []  # by person and then by date
        variable_layers = np.full(variable_count, len(layers))
        labels, variables, penalties, label_count = [], [], [], 0
        for layer_index, layer in enumerate(layers):
            arcs, arc_labels = find_unique_rows(np.column_stack([layer.labels, layer.penalties]))
            label_indices, variable_indices = np.nonzero(layer.choices[layer.labels[arcs]])
            self.arc_labels.append(arc_labels + label_count)
            labels.append(label_indices + label_count)
            variables.append(layer.variables[variable_indices])
            penalties.append(layer.penalties[arcs])
            variable_layers[layer.variables] = layer_index
            label_count += len(arcs)
        self._variable_layers = variable_layers[representatives]
        label_layers = np.repeat(np.arange(len(layers)), list(map(len, penalties)))
        pair_labels, pair_variables = np.concatenate(labels), np.concatenate(variables)

        # A label has at most one cell, and a choice for each cell that this one represents.
        class_members = np.argsort(representatives, kind="stable")
        class_offsets = compute_offsets(representatives, variable_count)
        class_sizes, choice_counts = np.diff(class_offsets), np.ones(label_count, np.int64)
        np.maximum.at(choice_counts, pair_labels, class_sizes[pair_variables])
        choice_labels = np.repeat(np.arange(label_count), choice_counts)
        self.count, self.label_offsets = len(choice_labels), compute_offsets(choice_labels, label_count)
        self.penalties, self._choice_layers = np.concatenate(penalties)[choice_labels], label_layers[choice_labels]
        # One element for each pair of a choice and a variable that it sets to 1.
        self._choices, pairs = expand_groups(compute_offsets(pair_labels, label_count), choice_labels)
        ranks = self._choices - self.label_offsets[choice_labels[self._choices]]
        classes = pair_variables[pairs]
        self._variables = class_members[class_offsets[classes] + np.minimum(ranks, class_sizes[classes] - 1)]
        self._offsets = compute_offsets(self._choices, self.count)

    def sum_weights(self, weights: FloatArray | IntArray | BoolArray) -> FloatArray:
        """Return, for each choice, the sum of `weights` over the variables that it sets to 1."""
        return np.bincount(self._choices, weights[self._variables], self.count).astype(float)

    def find_allowed_choices(self, lower: IntArray, upper: IntArray) -> BoolArray:
        """Return a mask of the choices that respect the variable bounds `lower` and `upper`."""
        required_counts = np.bincount(self._variable_layers, lower, self._layer_count)[self._choice_layers]
        return np.logical_and(self.sum_weights(lower) == required_counts, self.sum_weights(upper == 0) == 0)

    def list_variables(self, patterns: IntArray) -> tuple[IntArray, IntArray]:
        """Return, for each variable that is 1 in one of `patterns`, the index of the pattern and the variable."""
        choice_indices, pairs = expand_groups(self._offsets, patterns.ravel())
        return choice_indices // patterns.shape[1], self._variables[pairs]


class _GraphLayer(NamedTuple):
    tails: IntArray
    heads: IntArray
    labels: IntArray
    offsets: IntArray  # of each tail's arcs
    degree_range: IntArray  # 0, 1, ... up to the largest out-degree


def _build_layer(tails: IntArray, heads: IntArray, labels: IntArray) -> _GraphLayer:
    offsets = compute_offsets(tails, tails[-1] + 1)
    return _GraphLayer(tails, heads, labels, offsets, np.arange(np.diff(offsets).max()))


class PricingGraph:
    """The disjoint union of all diagrams. The tails of the first of `layers` and the heads of the last are people.

    `label_offsets` holds the first choice of each label, and the number of choices.
    """

    def __init__(self, layers: list[_GraphLayer], label_offsets: IntArray) -> None:
        self._label_offsets = label_offsets
        self._layers, self._person_count = layers, len(layers[0].offsets) - 1
        self.arc_count = sum(len(layer.tails) for layer in layers)
        self.time_per_pass = len(layers) * _TIME_PER_LAYER + self.arc_count * _TIME_PER_ARC

    def find_shortest_paths(self, costs: FloatArray) -> tuple[FloatArray, IntArray]:
        """Return each person's minimum cost and a pattern that attains it, given the `costs` of the choices."""
        choice_costs, costs = costs, self._compute_label_costs(costs)
        distances = self._compute_distances(costs)
        nodes = people = np.arange(self._person_count)
        patterns = np.empty((self._person_count, len(self._layers)), np.int64)
        for day, layer in enumerate(self._layers):
            arcs = np.minimum(layer.offsets[nodes, None] + layer.degree_range, layer.offsets[nodes + 1, None] - 1)
            best_arcs = arcs[people, (costs[layer.labels[arcs]] + distances[day + 1][layer.heads[arcs]]).argmin(1)]
            patterns[:, day], nodes = layer.labels[best_arcs], layer.heads[best_arcs]
        first_choices, last_choices = self._label_offsets[patterns], self._label_offsets[patterns + 1] - 1
        ranks = np.arange((last_choices - first_choices).max() + 1)
        candidates = np.minimum(first_choices[..., None] + ranks, last_choices[..., None])
        return distances[0], first_choices + choice_costs[candidates].argmin(2)

    def prune_arcs(self, costs: FloatArray, gap: float, budget: Budget) -> PricingGraph:
        """Return the graph of the patterns that cost at most `gap` more than their person's minimum.

        The `costs` of the choices must be integers or infinite. The work is charged to `budget`.
        """
        budget.charge_time(_PASSES_PER_PRUNING * self.time_per_pass)
        costs = self._compute_label_costs(costs)
        distances = self._compute_distances(costs)
        prefix_costs, new_ids, layers = -distances[0], np.arange(self._person_count), []
        for layer, head_distances in zip(self._layers, distances[1:], strict=True):
            arc_costs = prefix_costs[layer.tails] + costs[layer.labels]
            arcs = np.flatnonzero(arc_costs + head_distances[layer.heads] <= gap)
            heads, prefix_costs = layer.heads[arcs], np.full(len(head_distances), inf)
            np.minimum.at(prefix_costs, heads, arc_costs[arcs])
            tails, new_ids = new_ids[layer.tails[arcs]], np.cumsum(prefix_costs < inf) - 1
            layers.append(_build_layer(tails, new_ids[heads], layer.labels[arcs]))
        return PricingGraph(layers, self._label_offsets)

    def _compute_label_costs(self, costs: FloatArray) -> FloatArray:
        """Return the lowest of the `costs` of each label's choices."""
        offsets = self._label_offsets[:-1]
        return costs if len(offsets) == len(costs) else np.minimum.reduceat(costs, offsets)

    def _compute_distances(self, costs: FloatArray) -> list[FloatArray]:
        """Return the cost of the shortest path from each node to the last layer, by layer."""
        distances = [np.zeros(self._person_count)]
        for layer in reversed(self._layers):
            path_costs = costs.take(layer.labels, mode="clip")  # the mode only skips the bounds check
            path_costs += distances[-1].take(layer.heads, mode="clip")
            distances.append(np.full(len(layer.offsets) - 1, inf))
            np.minimum.at(distances[-1], layer.tails, path_costs)
        return distances[::-1]


def build_pricing_graph(diagrams: list[Diagram], choices: ChoiceIndex) -> PricingGraph:
    """Return the union of `diagrams`, with the arc labels of `choices`."""
    node_counts = np.array([[layer.tails[-1] + 1 for layer in diagram] + [1] for diagram in diagrams])
    first_nodes = np.cumsum(node_counts, 0) - node_counts
    layers = []
    for day, day_layers in enumerate(zip(*diagrams, strict=True)):
        owners = np.repeat(np.arange(len(day_layers)), [len(layer.tails) for layer in day_layers])
        tails = np.concatenate([layer.tails for layer in day_layers]) + first_nodes[owners, day]
        heads = np.concatenate([layer.heads for layer in day_layers]) + first_nodes[owners, day + 1]
        labels = np.concatenate(choices.arc_labels[day :: len(diagrams[0])])
        layers.append(_build_layer(tails, heads, labels))
    return PricingGraph(layers, choices.label_offsets)
