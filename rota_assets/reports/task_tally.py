"""Count the results of one task's episodes, and compute the measures of repeated episodes: pass^k and ties."""

import math
from collections import Counter
from collections.abc import Collection

from msgspec import Struct, field

from ..world.score import Score
from .checks import GATES

TIE_TOLERANCE = 1e-9


class TaskTally(Struct, gc=False):
    """The sums and counts over the episodes of one task."""

    episode_count: int = 0
    gate_pass_count: int = 0
    optimal_count: int = 0
    perfect_count: int = 0  # episodes whose total is 1
    total_sum: float = 0.0
    min_reward: float = math.inf
    max_reward: float = -math.inf

    def add_score(self, score: Score) -> None:
        """Count `score`."""
        self.episode_count += 1
        self.gate_pass_count += all(score.checks[gate].score for gate in GATES)
        self.optimal_count += score.optimal
        self.perfect_count += score.total == 1
        self.total_sum += score.total
        self.min_reward, self.max_reward = min(self.min_reward, score.reward), max(self.max_reward, score.reward)

    def get_gate_pass_rate(self) -> float:
        """Return the share of the episodes that pass every gate."""
        return self.gate_pass_count / self.episode_count

    def get_optimal_rate(self) -> float:
        """Return the share of the episodes that are optimal."""
        return self.optimal_count / self.episode_count

    def get_mean_total(self) -> float:
        """Return the mean total of the episodes."""
        return self.total_sum / self.episode_count


class Ties(Struct):
    """How many of the tasks with at least two episodes got one reward in all of them."""

    share: float | None  # None if `task_count` is 0
    tied_count: int = field(name="tied")
    task_count: int = field(name="tasks")

    def __str__(self) -> str:
        return "–" if self.share is None else f"{self.share:.3f} ({self.tied_count:,} of {self.task_count:,} tasks)"


def count_ties(tallies: Collection[TaskTally]) -> Ties:
    """Count the tasks among `tallies` whose rollouts all tie."""
    spreads = [tally.max_reward - tally.min_reward for tally in tallies if tally.episode_count > 1]
    tied_count = sum(spread <= TIE_TOLERANCE for spread in spreads)
    return Ties(tied_count / len(spreads) if spreads else None, tied_count, len(spreads))


def compute_pass_k(tallies: Collection[TaskTally]) -> dict[int, float]:
    """Return the mean of C(c, k) / C(n, k) over `tallies`, for each k from 1 to their smallest n.

    A task has n episodes, of which c total 1. Each ratio extends the previous one, so the time is linear in k.
    """
    task_counts = Counter((tally.episode_count, tally.perfect_count) for tally in tallies)
    sums = [0.0] * min((episode_count for episode_count, _ in task_counts), default=0)
    for (episode_count, perfect_count), task_count in task_counts.items():
        ratio = 1.0
        for index in range(min(len(sums), perfect_count)):
            ratio *= (perfect_count - index) / (episode_count - index)
            sums[index] += task_count * ratio
    return {k: total / len(tallies) for k, total in enumerate(sums, 1)}


def select_shown_k(pass_k: Collection[int]) -> list[int]:
    """Return the values of k in `pass_k` that text output shows: up to 5, the powers of two, and the largest."""
    return [k for k in pass_k if k <= 5 or k.bit_count() == 1 or k == len(pass_k)]
