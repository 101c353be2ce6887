"""Convert a score to the metrics that a framework logs."""

from ..world.score import Check, Score

METRIC_NAMES = ("total", "optimal", *map(str, Check))


def get_metrics(score: Score) -> dict[str, float | None]:
    """Return the total of `score`, whether it is optimal as 1 or 0, and each check.

    A check that was not judged is None, because 0 would count a failed gate twice.
    """
    checks = {str(check): check_score.score for check, check_score in score.checks.items()}
    return {"total": score.total, "optimal": float(score.optimal), **checks}


def get_judged_metrics(score: Score) -> dict[str, float]:
    """Return the metrics of `score` that are not None, for a framework that accepts only numbers."""
    return {name: value for name, value in get_metrics(score).items() if value is not None}
