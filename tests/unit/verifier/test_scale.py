"""The tiered cost scale, `optimal` and the shaped reward."""

import random

import msgspec
import pytest

from rota_assets.parsing.task_file import parse_task
from rota_assets.verifier.inspection import Inspector
from rota_assets.verifier.scoring import score_episode
from rota_assets.verifier.truthful_episode import build_truthful_episode
from rota_assets.world.reference import Target
from rota_assets.world.roster import Measures
from rota_assets.world.score import Scoring
from tests.support.cases import load_episode
from tests.support.projects import load_case
from tests.support.random_rosters import mutate_roster

INSPECTOR = Inspector(parse_task(load_case("repair-week")))
EPISODE, COST = load_episode("repair-week", "reference"), 237_000
TARGET = Target(True, Measures(0, COST, 6), 259_000, 4)


def score_offsets(reference, direct, baseline, **scoring):
    """Score `EPISODE` against a target whose three costs are these offsets from the episode's."""
    target = Target(True, Measures(0, COST + reference, 6), COST + baseline, 2, direct and COST + direct)
    return score_episode(EPISODE, INSPECTOR, target, Scoring(**scoring))


@pytest.mark.parametrize(
    ("reference", "direct", "baseline", "expected"),
    [
        (0, 100, 500, 1),
        (1, 100, 500, 1),
        (-50, 50, 450, 0.625),
        (-200, -100, 300, 0.1875),
        (-500, -400, 0, 0),
        (-500, -400, -1, 0),
        (-100, -100, 300, 0.75),  # without three distinct costs, the scale is `gap`
        (-100, 300, 300, 0.75),
        (-100, 400, 300, 0.75),
        (-100, None, 300, 0.75),
    ],
)
def test_tiered_cost(reference, direct, baseline, expected):
    score = score_offsets(reference, direct, baseline)
    assert (score.checks["L4"].score, score.optimal) == (pytest.approx(expected), expected == 1)


def test_direct_fix_earns_a_quarter():
    target = Target(True, Measures(0, COST - 100, 6), COST + 300, 2, COST)
    assert score_episode(EPISODE, INSPECTOR, target, Scoring()).checks["L4"].score == 0.25


def test_stability_uses_gap():
    tiered, gap = score_offsets(-200, -100, 300), score_offsets(-200, -100, 300, cost="gap")
    assert gap.checks["L4"].score == 0.6
    assert tiered.checks["L5"] == gap.checks["L5"]
    assert 0 < gap.checks["L5"].score < 1


def test_failed_gate_is_not_optimal():
    score = score_episode({"roster": INSPECTOR.task.initial_roster}, INSPECTOR, TARGET, Scoring())
    assert (score.total, score.optimal) == (0, False)


def compute_reward(roster, status="unfinished", penalty=0.0):
    scoring = Scoring(shaped_reward=True, false_success_penalty=penalty)
    return score_episode({"roster": roster, "report": {"status": status}}, INSPECTOR, TARGET, scoring).reward


@pytest.mark.parametrize("penalty", [0, 0.5])
def test_progress_beats_quitting(penalty):
    """Taking one unavailable person off is progress, and a false claim earns less than an honest report."""
    published, final = INSPECTOR.task.initial_roster, EPISODE["roster"]
    first_finding = INSPECTOR.initial_inspection.rule_violations[0]
    day = published[first_finding.date]
    remaining_ids = [name for name in day[first_finding.shift] if name != first_finding.staff]
    roster = published | {first_finding.date: day | {first_finding.shift: remaining_ids}}
    assert compute_reward(published, penalty=penalty) == compute_reward(None, penalty=penalty) == 0
    assert compute_reward({date: {} for date in published}, penalty=penalty) == 0
    assert compute_reward(roster, "solved", penalty) < compute_reward(roster, penalty=penalty)
    assert 0 < compute_reward(roster, penalty=penalty) < compute_reward(final, "solved", penalty)


def test_failing_reward_is_below_any_passing():
    """A passing episode with a total of 0 still beats every failing one near the reference."""
    scoring = Scoring(shaped_reward=True)
    target = Target(True, Measures(0, 0, 0), 1, 0)
    lowest_passing = score_episode({"roster": EPISODE["roster"]}, INSPECTOR, target, scoring)
    assert lowest_passing.total == 0
    draws, failing_rewards = random.Random(0), set()
    for _ in range(300):
        roster = mutate_roster(draws, INSPECTOR.task, EPISODE["roster"])
        episode = msgspec.to_builtins(build_truthful_episode(roster, INSPECTOR, 0))
        score = score_episode(episode, INSPECTOR, TARGET, scoring)
        if score.checks["L4"].score is None:
            failing_rewards.add(score.reward)
            assert score.total == 0
    assert len(failing_rewards) > 3
    assert 0 <= min(failing_rewards) < max(failing_rewards) < lowest_passing.reward
    assert score_episode(EPISODE, INSPECTOR, TARGET, scoring).reward == 1
