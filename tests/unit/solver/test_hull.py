"""The hull's rows admit exactly the counts that the limits admit, and never overstate overtime."""

from itertools import product
from math import sumprod

import pytest

from rota_assets.solver.formulation.hull import Vector, compute_excess_facets, compute_limit_facets

LENGTHS = [(450,), (450, 600), (240, 390, 450), (301, 390, 450, 510)]


@pytest.mark.parametrize("lengths", LENGTHS)
@pytest.mark.parametrize("minutes", [0, 449, 960, 1500, 2400])
def test_limit_facets_are_exact(lengths: Vector, minutes: int) -> None:
    caps = (4, 5, 2, 1)[: len(lengths)]
    rows = compute_limit_facets(lengths, caps, minutes, 5, 3)
    for *counts, weekend_off in product(*(range(cap + 1) for cap in caps), (0, 1)):
        is_feasible = sumprod(lengths, counts) <= minutes and sum(counts) <= (3 if weekend_off else 5)
        assert all(sumprod(row[:-1], (*counts, weekend_off)) <= row[-1] for row in rows) == is_feasible


@pytest.mark.parametrize("lengths", LENGTHS)
@pytest.mark.parametrize("threshold", [1, 450, 2025, 4000])
def test_excess_facets_are_valid(lengths: Vector, threshold: int) -> None:
    caps = (12, 12, 2, 1)[: len(lengths)]
    rows = compute_excess_facets(lengths, caps, threshold)
    assert rows
    for counts in product(*(range(cap + 1) for cap in caps)):
        excess = max(sumprod(lengths, counts) - threshold, 0)
        assert all(sumprod(weights, counts) <= limit + slope * excess for *weights, limit, slope in rows)


def test_limit_is_rounded_down() -> None:
    assert compute_limit_facets((450,), (7,), 2880, 7, 7) == [(1, 0, 6)]
