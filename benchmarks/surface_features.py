"""Test whether a classifier can tell short-handed tasks from the others by counts and sizes alone."""

import numpy as np

from rota_assets.verifier.inspection import Inspector

_FOLD_COUNT, _NEWTON_STEP_COUNT, _PERMUTATION_COUNT = 5, 8, 200
_L2_PENALTY = 1.0


def extract_features(inspector: Inspector, prompt: str) -> list[int]:
    """Return the counts and sizes of the repair of `inspector`, whose single-turn prompt is `prompt`."""
    task, published = inspector.task, inspector.initial_inspection
    absences = [person.unavailable + person.leave + person.declines for person in task.staff]
    return [
        len(prompt),
        *map(len, (task.staff, task.shifts, task.rules, task.demand, task.premiums, task.agencies)),
        sum(agency.price for agency in task.agencies.values()),
        len(inspector.timetable.future_slots),
        sum(slot.demand.count for slot in inspector.timetable.future_slots),
        sum(len(person.skills) for person in task.staff),
        *(sum(len(getattr(person, name)) for person in task.staff) for name in ("unavailable", "leave", "declines")),
        sum(bool(person.unavailable) for person in task.staff),
        sum(bool(person.declines) for person in task.staff),
        max(sum(date in dates for dates in absences) for date in task.dates),
        len(published.rule_violations),
        published.measures.open,
    ]


def evaluate_classifier(features: list[list[int]], labels: list[bool]) -> tuple[float, float]:
    """Return the cross-validated AUC of a logistic regression from `features` to `labels`, and its p-value.

    The p-value is the share of random permutations of the labels whose AUC is at least as high.
    """
    matrix, targets = np.array(features, float), np.array(labels)
    matrix = np.c_[(matrix - matrix.mean(0)) / np.maximum(matrix.std(0), 1e-9), np.ones(len(matrix))]
    auc, generator = _compute_auc(matrix, targets), np.random.default_rng(0)
    exceeding_count = sum(
        _compute_auc(matrix, generator.permutation(targets)) >= auc for _ in range(_PERMUTATION_COUNT)
    )
    return auc, (1 + exceeding_count) / (1 + _PERMUTATION_COUNT)


def _compute_auc(matrix: np.ndarray, targets: np.ndarray) -> float:
    folds = np.argsort(np.argsort(targets, kind="stable")) % _FOLD_COUNT  # stratified
    scores = np.zeros(len(targets))
    for fold in range(_FOLD_COUNT):
        scores[folds == fold] = matrix[folds == fold] @ _fit_weights(matrix[folds != fold], targets[folds != fold])
    return float((np.sign(scores[targets, None] - scores[None, ~targets]).mean() + 1) / 2)


def _fit_weights(matrix: np.ndarray, targets: np.ndarray) -> np.ndarray:
    weights, penalty = np.zeros(matrix.shape[1]), _L2_PENALTY * np.eye(matrix.shape[1])
    for _ in range(_NEWTON_STEP_COUNT):
        predictions = (1 + np.tanh(matrix @ weights / 2)) / 2
        hessian = (matrix.T * predictions * (1 - predictions)) @ matrix + penalty
        weights -= np.linalg.solve(hessian, matrix.T @ (predictions - targets) + penalty @ weights)
    return weights
