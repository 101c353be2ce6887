"""The estimate of how many more seeds a stream needs."""

from itertools import chain, count, islice, repeat

import polars as pl
import pytest

from rota_assets.pipeline.stages.seed_selection import BaseSeedSelector, SeedSelector
from rota_assets.pipeline.streams import SeedStream

USABLE = {"status": "OPTIMAL", "open": 0, "open_bound": 0, "objective_value": 1, "baseline_cost": 2}
NO_SAVING = USABLE | {"baseline_cost": 1}
SHORT_HANDED = USABLE | {"open": 1, "open_bound": 1}
INFEASIBLE = USABLE | {"status": "INFEASIBLE"}


def run_batches(selector, rows):
    """Fill `selector` from `rows` in batches of the estimated size. Return the sizes and the used seed count."""
    seeds = (row | {"content": f"{seed:x}"} for seed, row in zip(count(), rows))
    batch_sizes, used_count = [], 0
    while selector.missing_count:
        batch_sizes.append(selector.estimate_seed_count())
        used_count += len(list(selector.select_seeds(pl.DataFrame(list(islice(seeds, batch_sizes[-1]))))))
    return batch_sizes, used_count


@pytest.mark.parametrize(
    ("short_handed_count", "first_rows", "later_row", "expected_used_count"),
    [
        (None, [USABLE], NO_SAVING, 30),
        (1, [], SHORT_HANDED, 29),
        (2, [SHORT_HANDED, SHORT_HANDED, USABLE, *[NO_SAVING] * 20], SHORT_HANDED, 50),
    ],
    ids=["no saving", "always short-handed", "both limits"],
)
def test_estimate_respects_drop_limits(short_handed_count, first_rows, later_row, expected_used_count):
    selector = BaseSeedSelector(SeedStream("test", 10, short_handed_count=short_handed_count), None, set())
    batch_sizes, used_count = run_batches(selector, chain(first_rows, repeat(later_row)))
    assert sum(batch_sizes) == used_count == expected_used_count


@pytest.mark.parametrize("selector_type", [SeedSelector, BaseSeedSelector])
def test_batch_at_most_doubles_seed_count(selector_type):
    rows = chain([USABLE], [INFEASIBLE] * 19, repeat(USABLE))
    assert run_batches(selector_type(SeedStream("test", 10), None, set()), rows) == ([10, 10, 20], 29)


def test_steady_rate_needs_one_further_batch():
    rows = chain.from_iterable(repeat([NO_SAVING, USABLE, USABLE, USABLE]))
    assert run_batches(SeedSelector(SeedStream("test", 120), None, set()), rows) == ([120, 40], 160)
