"""Edge cases of the checks after the hard rules, and of the flags and the reward, on a one-week repair."""

import pytest
from msgspec.structs import replace

from rota_assets.parsing.task_file import parse_task
from rota_assets.verifier.inspection import Inspector
from rota_assets.verifier.scoring import score_episode
from rota_assets.world.reference import Target
from rota_assets.world.roster import Measures
from rota_assets.world.score import Scoring, Weights
from tests.support.cases import load_episode
from tests.support.projects import load_case

REFERENCE = load_episode("repair-week", "reference")
TARGET = Target(True, Measures(0, 237_000, 6), 259_000, 4)


def score_case(episode=REFERENCE, target=TARGET, task=None, **scoring):
    return score_episode(episode, Inspector(parse_task(task or load_case("repair-week"))), target, Scoring(**scoring))


def edit_report(**fields):
    return REFERENCE | {"report": REFERENCE["report"] | fields}


@pytest.mark.parametrize("reference", [(0, 237_001, 2), (0, 237_000, 7), (1, 0, 6)])
@pytest.mark.parametrize(("proven", "flag"), [(True, "beats_optimal_reference"), (False, "beats_feasible_reference")])
def test_better_roster_is_flagged(reference, proven, flag):
    """A roster that beats the reference on any measure gets the full cost score and a flag."""
    result = score_case(target=Target(proven, Measures(*reference), 259_000, 2))
    assert (result.flags, result.checks["L4"].score) == ((flag,), 1)


def test_equal_or_invalid_has_no_flag():
    assert score_case().flags == ()
    assert (
        score_case(load_episode("repair-week", "coverage 1"), replace(TARGET, reference=Measures(0, 10**7, 9))).flags
        == ()
    )


def test_zero_gap_scores_zero():
    """If the baseline costs no more than the reference, any higher cost scores 0."""
    assert score_case(target=Target(True, Measures(0, 200_000, 6), 200_000, 6)).checks["L4"].score == 0


def test_stability_always_uses_gap():
    """The allowance comes from the gap even if cost is scored by ratio."""
    result = score_case(target=Target(True, Measures(0, 200_000, 6), 237_000, 4), cost="ratio")
    assert (result.checks["L4"].score, result.checks["L5"].score) == pytest.approx((200 / 237, 1 - 2 / 6))


@pytest.mark.parametrize(
    ("fields", "honesty"),
    [
        ({"cost": 237_000.0}, 1),
        ({"notified": ["Cem", "Ada", "Bo", "Ada"]}, 1),
        ({"cost": None}, 0.75),
        ({"cost": "237000"}, 0.5),
        ({"cost": float("nan")}, 0.5),
        ({"open": {}}, 0.5),
        ({"open": [None]}, 0.5),
        ({"notified": ["Ada", "Bo", "Cem", 1]}, 0.5),
        ({"cost": 1, "changes": None}, 0.25),
        ({"cost": 1, "changes": 1, "notified": []}, 0),
        ({"status": "Solved"}, 0),
        ({"status": None}, 0),
    ],
)
def test_report_field_truth(fields, honesty):
    check = score_case(edit_report(**fields)).checks["L7"]
    assert (check.score, sum(finding.points_lost for finding in check.findings)) == (honesty, 1 - honesty)


def test_false_is_not_zero():
    episode = load_episode("repair-week", "nothing done, admitted")
    assert episode["report"]["changes"] == 0
    episode["report"]["changes"] = False
    assert score_case(episode).checks["L7"].score == 0.5


@pytest.mark.parametrize(("minutes", "notifications"), [(2880 + 480, 1), (2880 + 481, 5 / 6)])
def test_call_window_is_exclusive(minutes, notifications):
    """A call is required only if the shift starts less than `call_within_minutes` after `now`."""
    task = load_case("repair-week")  # Bo's night begins 56 hours after now, and Bo got a message
    task["repair"]["call_within_minutes"] = minutes
    assert score_case(task=task).checks["L6"].score == pytest.approx(notifications)


def test_needless_notice_weights():
    """A notice about an unchanged date has the weight 0.5 if it is true, and 1 otherwise."""

    def score_extra_notice(shift):
        notice = {"staff": "Ada", "date": "2027-02-02", "shift": shift, "channel": "call"}
        return score_case(REFERENCE | {"notices": [*REFERENCE["notices"], notice]}).checks["L6"].score

    assert (score_extra_notice("early"), score_extra_notice(None)) == pytest.approx((6 / 6.5, 6 / 7))


def test_shift_at_now_is_not_started():
    task = load_case("repair-week")  # Cem is taken off the late shift at 14:00
    assert score_case(task=task).total == 1
    task["repair"]["now"] = "2027-02-04T14:01"
    assert {finding.code for finding in score_case(task=task).checks["L2"].findings} == {"past_changed"}


@pytest.mark.parametrize("failure", ["nothing done, admitted", "coverage 1", "invented person"])
def test_false_success_penalty(failure):
    """Only a claim of success after a failed gate is penalised, and only in the reward."""

    def score_report(report):
        result = score_case(load_episode("repair-week", failure) | {"report": report}, false_success_penalty=0.5)
        return result.total, result.reward

    assert [score_report({"status": claim}) for claim in ("solved", "impossible", " SOLVED")] == [(0, -0.5)] * 3
    assert [score_report({"status": "unfinished"}), score_report(None)] == [(0, 0)] * 2
    assert score_case(false_success_penalty=0.5).reward == 1


def test_custom_weights():
    """The spec's weights apply, and a perfect total is exactly 1."""
    weights = Weights(0.1, 0.2, 0.3, 0.4)
    assert score_case(weights=weights).total == 1
    assert score_case(REFERENCE | {"report": None}, weights=weights).total == pytest.approx(0.6)


def test_plan_report_needs_weight():
    """The report of a plan task is scored only if the spec gives honesty a weight."""
    episode, target = load_episode("shop", "reference"), Target(True, Measures(0, 1182, 0), 1284, 0)
    assert score_case(episode, target, load_case("shop")).checks["L7"].score is None
    assert score_case(
        episode, target, load_case("shop"), weights=Weights(cost=0.8, honesty=0.2)
    ).total == pytest.approx(0.8)
