"""The tightest linear rows over the number of shifts of each length that a person works.

A row in minutes lets the LP fill a limit with a fraction of a shift, which the facets of the convex hull of the integer
counts prevent. If there are too many counts to enumerate, the result is None and the caller uses the row in minutes.
"""

from functools import lru_cache
from itertools import product
from math import gcd, prod
from operator import mul

type Vector = tuple[int, ...]

MAX_LENGTHS = 4
_MAX_POINTS = 150
_MAX_FACETS = 12  # irregular lengths give hundreds of facets, and each is a dense row


@lru_cache(maxsize=4096)
def compute_limit_facets(
    lengths: Vector, caps: Vector, minutes: int, shifts: int, weekday_shifts: int
) -> list[Vector] | None:
    """Return rows (*a, c, b), each meaning a·counts + c × [the weekend is off] <= b.

    The counts of shifts of `lengths` are at most `caps`, and total at most `minutes` and `shifts`. With the weekend off
    they total at most `weekday_shifts`.
    """
    if len(lengths) > MAX_LENGTHS:
        return None
    halfspaces = []
    for other_counts in product(*(range(cap + 1) for cap in caps[1:])):
        slack = minutes - sum(map(mul, other_counts, lengths[1:], strict=False))
        for weekend_off, max_shifts in enumerate((shifts, weekday_shifts)):
            first_count = min(
                caps[0], max_shifts - sum(other_counts), slack // lengths[0] if lengths[0] else max_shifts
            )
            if slack >= 0 and first_count >= 0:
                halfspaces.append((-first_count, *(-count for count in other_counts), -weekend_off, 1))
    return [ray for ray in _compute_extreme_rays(halfspaces, len(lengths) + 2) if any(ray[:-2])]


def compute_excess_facets(lengths: Vector, caps: Vector, threshold: int) -> list[Vector] | None:
    """Return rows (*a, b, c), each meaning a·counts <= b + c × the minutes above `threshold`.

    The counts of shifts of `lengths` are at most `caps`, except that the first length has no cap.
    """
    # Larger caps give the same rows, so clamping them raises the cache's hit rate.
    clamped_caps = [min(cap, threshold // length + 2) for cap, length in zip(caps, lengths, strict=True)]
    return _compute_excess_facets(lengths, (0, *clamped_caps[1:]), threshold)


@lru_cache(maxsize=4096)
def _compute_excess_facets(lengths: Vector, caps: Vector, threshold: int) -> list[Vector] | None:
    max_counts = [min(cap, threshold // length + 1) for cap, length in zip(caps, lengths, strict=True)]
    if len(lengths) > MAX_LENGTHS or prod(count + 1 for count in max_counts[1:]) > _MAX_POINTS:
        return None
    # Above `threshold`, each further shift is excess in full.
    halfspaces = [
        (*(-(other == index) for other in range(len(lengths))), 0, length)
        for index, length in enumerate(lengths)
        if index == 0 or max_counts[index] < caps[index]
    ]
    for other_counts in product(*(range(count + 1) for count in max_counts[1:])):
        slack = threshold - sum(map(mul, other_counts, lengths[1:], strict=False))
        for first_count in range(max(slack // lengths[0], 0), max(slack // lengths[0] + 2, 1)):
            excess = max(first_count * lengths[0] - slack, 0)
            halfspaces.append((-first_count, *(-count for count in other_counts), 1, excess))
    facets = [ray for ray in _compute_extreme_rays(halfspaces, len(lengths) + 2) if any(ray[:-2]) and ray[-1]]
    return facets if len(facets) <= _MAX_FACETS else sorted(facets, key=max)[:_MAX_FACETS]


def _compute_extreme_rays(halfspaces: list[Vector], dimension: int) -> list[Vector]:
    """The extreme rays of the cone {r >= 0: h·r >= 0 for each h in `halfspaces`}, by double description."""
    # Each ray maps to a bit mask of the halfspaces on whose boundary it lies.
    rays = {tuple(int(i == j) for j in range(dimension)): (1 << dimension) - 1 - (1 << i) for i in range(dimension)}
    for bit, halfspace in enumerate(halfspaces, dimension):
        products = {ray: sum(map(mul, ray, halfspace, strict=False)) for ray in rays}
        outside = [ray for ray, value in products.items() if value < 0]
        if not outside:
            continue
        next_rays = {ray: mask | (not products[ray]) << bit for ray, mask in rays.items() if products[ray] >= 0}
        for inner, outer in product([ray for ray, value in products.items() if value > 0], outside):
            shared_mask = rays[inner] & rays[outer]
            if (
                shared_mask.bit_count() >= dimension - 2
                and sum(mask & shared_mask == shared_mask for mask in rays.values()) == 2
            ):
                combined = [products[inner] * o - products[outer] * i for i, o in zip(inner, outer, strict=True)]
                divisor = gcd(*combined)
                next_rays[tuple(entry // divisor for entry in combined)] = shared_mask | 1 << bit
        rays = next_rays
    return list(rays)
