"""Decide, in seed order, which seeds of a stream are delivered and why the others are dropped."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import Any

import msgspec
import polars as pl

from ...core.errors import InputError, RotaError
from ...families.family import Knobs, SeedMeasures
from ...store.format import OUTCOMES
from ...verifier.unmet_demand import find_unmet_demand
from ...world.roster import Measures
from ...world.task import decode_task
from ..schemas import format_row_label
from ..streams import SeedStream

_MIN_BASE_SEED_COUNT = 20  # the seeds of a split to try before concluding what a ward can't give


class SeedSelector:
    """Selects the seeds of one stream.

    Parameters
    ----------
    stream
        The numbers of tasks to deliver.
    knobs
        The settings that accept or drop a seed by its measures, if the rows have a column `policies`.
    delivered_hashes
        The content hashes of the delivered tasks of all splits. The selector adds to it.
    """

    _unused_columns = "^(task|solver|.*roster)$"

    def __init__(self, stream: SeedStream, knobs: Knobs | None, delivered_hashes: set[int]) -> None:
        self._task_count, self._knobs, self._delivered_hashes = stream.task_count, knobs, delivered_hashes
        self._outcome_counts: Counter[str] = Counter()
        self._quotas: dict[bool, int] = {}  # the remaining task count, by whether a task is short-handed
        self._seen_kinds: set[bool] = set()  # the keys of `_quotas` that a usable seed has had
        if stream.short_handed_count is not None:
            self._quotas = {True: stream.short_handed_count, False: stream.task_count - stream.short_handed_count}

    @property
    def missing_count(self) -> int:
        """The number of tasks that the stream still needs."""
        return self._task_count - self._outcome_counts["delivered"]

    def estimate_seed_count(self) -> int:
        """Return the number of seeds to solve next: those that fill the stream at the drop rates so far.

        A rate from few deliveries is imprecise, so one batch at most doubles the number of seeds.
        """
        counts, missing_count = self._outcome_counts, self.missing_count
        if not counts["delivered"]:
            return missing_count
        expected_drop_count = sum(
            min(missing_count * count / counts["delivered"], self._count_remaining_drops(outcome))
            for outcome, count in counts.items()
            if outcome != "delivered"
        )
        return max(missing_count, min(missing_count + int(expected_drop_count), counts.total()))

    def select_seeds(self, solved_tasks: pl.DataFrame) -> Iterator[str]:
        """Yield the outcome of each row of `solved_tasks` until the stream is full."""
        counts = self._outcome_counts
        for row in solved_tasks.select(pl.exclude(self._unused_columns)).iter_rows(named=True):
            counts[outcome := self._classify_seed(row)] += 1
            yield outcome
            if not self.missing_count:
                return
            if counts.total() >= 10 * self._task_count + 100:
                reasons = "".join(f"\n  {count:,} {name} ({OUTCOMES[name]})" for name, count in counts.most_common())
                raise RotaError(
                    f"{counts.total():,} seeds gave only {counts['delivered']:,} of the {self._task_count:,} tasks "
                    f"requested for {row['split']}{f' at level {row["level"]}' if row['level'] else ''}:{reasons}"
                )

    def _classify_seed(self, row: dict[str, Any]) -> str:
        if outcome := _classify_unsolved(row):
            return outcome
        if (content_hash := int(row["content"], 16)) in self._delivered_hashes:
            return "duplicate"
        has_saving = row["baseline_cost"] is None or row["baseline_cost"] > row["objective_value"]
        if not has_saving and self._count_remaining_drops("no_saving"):
            return "no_saving"
        if self._knobs and "policies" in row and not self._knobs.accepts_seed(_build_seed_measures(row)):
            return "difficulty"
        if self._quotas:
            self._seen_kinds.add(row["open"] > 0)
            if self._quotas[row["open"] > 0] <= 0 and self._count_remaining_drops("surplus"):
                return "surplus"
            self._quotas[row["open"] > 0] -= 1
        self._delivered_hashes.add(content_hash)
        return "delivered"

    def _count_remaining_drops(self, outcome: str) -> float:
        """Return how many more seeds may be dropped with `outcome`, or infinity if there is no limit."""
        return math.inf


class BaseSeedSelector(SeedSelector):
    """Selects the seeds of an author's ward, which may offer no saving, or be always or never short-handed.

    It drops a limited number of seeds for each of those reasons, and then accepts what the ward gives.
    """

    def _count_remaining_drops(self, outcome: str) -> float:
        if outcome not in ("no_saving", "surplus"):
            return math.inf
        if outcome == "surplus" and len(self._seen_kinds) < 2:
            return max(0, _MIN_BASE_SEED_COUNT - self._outcome_counts.total())
        return max(self._task_count, _MIN_BASE_SEED_COUNT) - self._outcome_counts[outcome]


class FileSelector(SeedSelector):
    """Delivers all task files of `stream`. A duplicate or unsolved file is an error, and is never dropped.

    `first_files` has the first file of any split with each id and content, by column name and value. The selector
    adds to it.
    """

    _unused_columns = "^(solver|.*roster)$"

    def __init__(self, stream: SeedStream, first_files: dict[tuple[str, str], str]) -> None:
        super().__init__(stream, None, set())
        self._first_files = first_files

    def _classify_seed(self, row: dict[str, Any]) -> str:
        for column, problem in (("task_id", f"both have the id {row['task_id']!r}"), ("content", "are the same task")):
            if (first_file := self._first_files.setdefault((column, row[column]), row["file"])) != row["file"]:
                raise InputError(f"{first_file} and {row['file']} {problem}; each task must be unique")
        if outcome := _classify_unsolved(row):
            causes = "".join(f"\n  {cause}" for cause in find_unmet_demand(decode_task(row["task"])))
            raise RotaError(f"{format_row_label(row)} gets no reference: it is {OUTCOMES[outcome]}{causes}")
        return "delivered"


def _build_seed_measures(row: dict[str, Any]) -> SeedMeasures:
    policies = msgspec.json.decode(row["policies"], type=dict[str, Measures | None])
    return SeedMeasures(
        level=row["level"],
        reference=Measures(row["open"], row["objective_value"], row["changes"]),
        direct_cost=row["direct_cost"],
        baseline_cost=row["baseline_cost"],
        policies={name: result if result and result.open <= row["open"] else None for name, result in policies.items()},
    )


def _classify_unsolved(row: dict[str, Any]) -> str | None:
    if row["status"] == "INFEASIBLE":
        return "infeasible"
    return "unknown" if row["status"] == "UNKNOWN" or row["open"] != row["open_bound"] else None
