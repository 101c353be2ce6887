"""The definition of a model's score, shared by `rota score` and `rota report`.

A summary covers one file of episodes on one split: the mean over each task's episodes, then over the tasks played.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import cached_property

from msgspec import Struct

from ..environment import Environment, is_unattributed
from ..world.score import Check, Score
from .estimates import Estimate, estimate_mean
from .task_tally import TaskTally, Ties, compute_pass_k, count_ties


class Coverage(Struct, frozen=True):
    """The number of tasks played, out of `total`."""

    played: int
    total: int

    def __str__(self) -> str:
        return f"{self.played:,} of {self.total:,} tasks"


class Summary(Struct):
    """The results on a set of tasks, and how many of them were played. The estimates are over the tasks played."""

    gate_pass_rate: Estimate
    optimal_rate: Estimate
    total: Estimate
    coverage: Coverage
    mean_missing_as_zero: float  # over all tasks, with missing tasks and unattributed episodes as 0
    pass_k: dict[int, float]  # for each k that every task played has enough episodes for
    ties: Ties


def summarize_tasks(tallies: Collection[TaskTally], task_count: int, unattributed_task_count: int = 0) -> Summary:
    """Summarize `task_count` tasks, of which the played ones have `tallies`.

    `unattributed_task_count` is the number of tasks that unattributed episodes account for. They are assumed to be
    missing tasks, and any excess counts as further tasks that score 0.
    """
    totals = [tally.get_mean_total() for tally in tallies]
    return Summary(
        gate_pass_rate=estimate_mean([tally.get_gate_pass_rate() for tally in tallies]),
        optimal_rate=estimate_mean([tally.get_optimal_rate() for tally in tallies]),
        total=estimate_mean(totals),
        coverage=Coverage(len(tallies), task_count),
        mean_missing_as_zero=math.fsum(totals) / max(task_count, len(tallies) + unattributed_task_count),
        pass_k=compute_pass_k(tallies),
        ties=count_ties(tallies),
    )


class ScoreAccumulator:
    """Accumulates the scores of one file on `env`, in memory proportional to the number of tasks played.

    With `any_version`, episodes whose task is not in `env` are excluded. Add every score before reading a result.
    """

    def __init__(self, env: Environment, *, any_version: bool) -> None:
        self._env, self._any_version = env, any_version
        self._tallies: defaultdict[str, TaskTally] = defaultdict(TaskTally)
        self.unattributed_count = 0  # episodes that are unreadable, or name no task of this version
        self.excluded_count = 0  # with `any_version`: episodes whose task this version lacks

    def add_score(self, score: Score) -> None:
        """Count `score` as excluded, as unattributed, or in the tally of its task."""
        if self.is_excluded(score):
            self.excluded_count += 1
        elif score.task is None or is_unattributed(score):
            self.unattributed_count += 1
        else:
            self._tallies[score.task].add_score(score)

    def is_excluded(self, score: Score) -> bool:
        """Return whether `score` is for a task that only another version has, which is not a failure on this one."""
        return (
            self._any_version and score.task is None and score.checks[Check.VALIDITY].findings[0].code == "unknown_task"
        )

    @cached_property
    def tallies(self) -> dict[str, dict[str, TaskTally]]:
        """The tallies by split, then by task id. Every split of the version is present."""
        tallies: dict[str, dict[str, TaskTally]] = {split: {} for split in self._env.splits}
        for task_id in sorted(self._tallies):  # in order of id, each chunk is read once
            if row := self._env.version.find_row(task_id):
                tallies[row["split"]][task_id] = self._tallies[task_id]
        return tallies

    def count_episodes(self, split: str) -> int:
        """Count the episodes on tasks of `split`."""
        return sum(tally.episode_count for tally in self.tallies[split].values())

    def summarize_split(self, split: str) -> Summary:
        """Summarize the scores on tasks of `split`."""
        tallies = self.tallies[split]
        episodes_per_task = self.count_episodes(split) / len(tallies) if tallies else 1
        # An unattributed episode has no known split, so it counts against each one.
        unattributed_task_count = math.ceil(self.unattributed_count / episodes_per_task)
        return summarize_tasks(tallies.values(), self._env.splits[split], unattributed_task_count)


def select_primary_split(coverages: Mapping[str, Coverage]) -> str:
    """Select a key of `coverages`: `test` if at least half of it was played, or else the split with most tasks played.

    `test` wins a tie.
    """
    if (test := coverages.get("test")) and 2 * test.played >= test.total:
        return "test"
    return max(coverages, key=lambda split: (coverages[split].played, split == "test"))
