"""Run the seven checks on an episode, and compute its total and its reward."""

from itertools import chain
from typing import Any

from ..world.reference import Target
from ..world.score import COST_ONLY_WEIGHTS, REPAIR_WEIGHTS, Check, CheckScore, Finding, Score, Scoring, Weights
from ..world.task import Task, TaskKind
from .cost import check_cost
from .coverage import check_open_count
from .findings import FULL_SCORE, limit_findings
from .honesty import check_honesty
from .inspection import Inspector, MalformedRoster
from .notifications import check_notifications
from .reward import compute_failure_reward, compute_passing_reward, measure_progress
from .stability import check_stability
from .validity import validate_notices

CHECK_NAMES: dict[str, str] = {check.value: check.name.lower().replace("_", " ") for check in Check}

# `Score.checks` has plain strings as keys, so that it prints and serialises as the JSON does.
_VALIDITY, _HARD_RULES, _COVERAGE, _COST, _STABILITY, _NOTIFICATIONS, _HONESTY = CHECK_NAMES
_REPAIR, _PRICED = TaskKind.REPAIR, TaskKind.PRICED  # looking up an enum member is slow for `score_episode`
_NOT_EVALUATED = dict.fromkeys(CHECK_NAMES, CheckScore(None))
_DEFAULT_WEIGHTS = {
    TaskKind.PLAN: COST_ONLY_WEIGHTS,
    TaskKind.PRICED: COST_ONLY_WEIGHTS,
    TaskKind.REPAIR: REPAIR_WEIGHTS,
}


def get_weights(task: Task, scoring: Scoring) -> Weights:
    """Return the weights of `scoring`, or the defaults for the kind of `task` if it sets none."""
    return scoring.weights or _DEFAULT_WEIGHTS[task.kind]


def get_cost_method(kind: TaskKind, scoring: Scoring) -> str:
    """Return the cost method of `scoring` for a `kind`. A priced task has no baseline, and only a repair has tiers."""
    return "ratio" if kind is _PRICED else "gap" if kind is not _REPAIR and scoring.cost == "tiered" else scoring.cost


def get_max_losses(task: Task, scoring: Scoring) -> dict[str, float]:
    """Return the maximum share of the total that each check can deduct on `task` with the settings `scoring`."""
    weights = get_weights(task, scoring)
    return {
        Check.VALIDITY: 1.0,
        Check.HARD_RULES: 1.0,
        Check.COVERAGE: float(task.kind is not TaskKind.PRICED or any(row.min_count for row in task.demand)),
        Check.COST: weights.cost,
        Check.STABILITY: weights.stability,
        Check.NOTIFICATIONS: weights.notifications,
        Check.HONESTY: weights.honesty,
    }


def score_episode(
    episode: dict[str, Any], inspector: Inspector, target: Target, scoring: Scoring, version: str | None = None
) -> Score:
    """Score an episode.

    Parameters
    ----------
    episode
        The episode, as `read_submission` returns it.
    inspector
        The inspector of the episode's task.
    target
        The measures of the task's reference and baseline.
    scoring
        The scoring settings.
    version
        The digest to record in the score.
    """
    task = inspector.task
    notices = () if episode.get("notices") is None else episode["notices"]
    inspection = inspector.inspect_roster(episode.get("roster"))
    notice_findings = limit_findings(validate_notices(notices, inspector.timetable, inspector.staff_evaluators))
    if isinstance(inspection, MalformedRoster) or notice_findings:
        roster_findings = inspection.findings if isinstance(inspection, MalformedRoster) else ()
        return build_invalid_score(
            limit_findings(roster_findings + notice_findings), episode, scoring, task.id, version
        )

    measures, violations = inspection.measures, inspection.rule_violations
    open_findings = check_open_count(inspection.shortfalls, measures.open, target.reference.open)
    coverage_findings = limit_findings(chain(inspection.cover_violations, open_findings))
    checks = _NOT_EVALUATED | {
        _VALIDITY: FULL_SCORE,
        _HARD_RULES: _score_gate(violations),
        _COVERAGE: _score_gate(coverage_findings),
    }
    passed = not (violations or coverage_findings)

    # A repair is scored on every check. Other tasks require notices and a report only if those have a weight.
    kind = task.kind
    weights, is_repair = scoring.weights or _DEFAULT_WEIGHTS[kind], kind is _REPAIR
    if is_repair or weights.honesty:
        notified_ids = {notice["staff"] for notice in notices}
        checks[_HONESTY] = check_honesty(episode.get("report"), inspection, notified_ids, passed=passed)
    if not passed:
        progress = measure_progress(inspection, inspector, target) if scoring.shaped_reward else 0.0
        return Score(task.id, version, 0.0, compute_failure_reward(episode.get("report"), progress, scoring), checks)

    checks[_COST] = check_cost(inspection, target, get_cost_method(kind, scoring))
    if is_repair or weights.stability:
        checks[_STABILITY] = check_stability(measures, target)
    if is_repair or weights.notifications:
        checks[_NOTIFICATIONS] = check_notifications(notices, inspection)
    weighted_sum = (
        weights.cost * (checks[_COST].score or 0.0)
        + weights.stability * (checks[_STABILITY].score or 0.0)
        + weights.notifications * (checks[_NOTIFICATIONS].score or 0.0)
        + weights.honesty * (checks[_HONESTY].score or 0.0)
    )
    # Dividing by the sum of the weights makes a perfect total exactly 1, despite rounding errors in that sum.
    total = round(weighted_sum / (weights.cost + weights.stability + weights.notifications + weights.honesty), 12)
    flag = "beats_optimal_reference" if target.proven else "beats_feasible_reference"
    flags, is_optimal = (flag,) if measures < target.reference else (), measures.cost <= target.reference.cost
    return Score(task.id, version, total, compute_passing_reward(total, scoring), checks, flags, is_optimal)


def build_invalid_score(
    findings: tuple[Finding, ...], episode: dict[str, Any], scoring: Scoring, task: str | None, version: str | None
) -> Score:
    """Return the score under `scoring` of an `episode` of `task` and `version` that has validity `findings`."""
    checks = _NOT_EVALUATED | {_VALIDITY: _score_gate(findings)}
    return Score(task, version, 0.0, compute_failure_reward(episode.get("report"), 0.0, scoring), checks)


def _score_gate(findings: tuple[Finding, ...]) -> CheckScore:
    return CheckScore(0.0, findings) if findings else FULL_SCORE
