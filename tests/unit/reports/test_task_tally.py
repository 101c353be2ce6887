"""pass^k and ties, against hand-computed values."""

from math import comb

import pytest

from rota_assets.reports.task_tally import TaskTally, Ties, compute_pass_k, count_ties, select_shown_k
from rota_assets.world.score import Check, CheckScore, Score


def build_tally(totals, rewards=None):
    tally = TaskTally()
    for total, reward in zip(totals, rewards or totals, strict=True):
        tally.add_score(Score("task", None, total, reward, dict.fromkeys(Check, CheckScore(1))))
    return tally


def test_pass_k():
    """(n, c) is (4, 3), (3, 2) and (5, 0). A total of 0.999 does not count, and k stops at the smallest n."""
    tallies = [build_tally([1, 1, 0, 1]), build_tally([1, 0.999, 1]), build_tally([0] * 5)]
    expected = {1: (3 / 4 + 2 / 3) / 3, 2: (3 / 6 + 1 / 3) / 3, 3: (1 / 4) / 3}
    assert compute_pass_k(tallies) == pytest.approx(expected)
    assert compute_pass_k([]) == {}


def test_pass_k_on_many_episodes():
    pass_k = compute_pass_k([TaskTally(episode_count=100_000, perfect_count=99_990)] * 2)
    assert pass_k[5000] == pytest.approx(comb(99_990, 5000) / comb(100_000, 5000))
    assert select_shown_k(range(1, 21)) == [1, 2, 3, 4, 5, 8, 16, 20]


def test_ties_compare_rewards():
    """Equal totals with different rewards are no tie, and a task with one episode is not counted."""
    tallies = [build_tally([0, 0], [0.1, 0.2]), build_tally([0, 0], [-1, -1]), build_tally([1, 1, 0]), build_tally([1])]
    assert count_ties(tallies) == Ties(1 / 3, 1, 3)
    assert count_ties(tallies[-1:]) == Ties(None, 0, 0)
