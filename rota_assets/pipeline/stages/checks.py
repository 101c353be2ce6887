"""The blocking checks, which a build's tables must pass before they are frozen.

A check of a sample passes only if the sample is not empty and every trial in it passed. Otherwise, unless a trial
failed, it is unconfirmed, which does not block.
"""

import math

import polars as pl

from ...store.format import CheckResult
from ..metrics import OPTIMALITY_GAP
from ..schemas import LABEL_COLUMNS, format_row_label
from ..spec import Thresholds

CHECK_DESCRIPTIONS = {
    "verifier_agrees": "The verifier passes every reference and baseline, at the recorded values.",
    "proven_share": "Enough references are proven optimal.",
    "largest_gap": "No reference is far above its bound.",
    "unsolved_share": "Few seeds are INFEASIBLE or UNKNOWN.",
    "disjoint_splits": "No task occurs twice, within a split or across splits.",
    "exploits": "Every scripted exploit scores 0 or loses the expected points.",
    "no_cheaper_neighbour": "No move or swap improves on a sampled proven reference.",
    "second_solver": "HiGHS confirms every sampled proof and every INFEASIBLE answer.",
}
_MAX_EXAMPLE_COUNT = 3


def check_verifier_agrees(verified: pl.LazyFrame) -> CheckResult:
    """Check that the verifier accepted each of `verified`, which are the solved seeds with their verdicts."""
    count = verified.select(pl.len()).collect().item()
    if (rejected_rows := verified.filter(pl.col("agrees").ne_missing(True)).collect()).is_empty():
        return CheckResult("verifier_agrees", True, f"{count:,} references and baselines pass at their values")
    examples = [
        f"{format_row_label(row)}: {row['disagreement']}" for row in rejected_rows.head(_MAX_EXAMPLE_COUNT).to_dicts()
    ]
    summary = f"the solver and the verifier disagree on {rejected_rows.height:,} of {count:,} seeds, which is a bug:"
    return CheckResult("verifier_agrees", False, "\n".join([summary, *examples]))


def check_proven_share(delivered: pl.LazyFrame, thresholds: Thresholds) -> CheckResult:
    """Check the share of OPTIMAL references among the `delivered` seeds against `thresholds`."""
    proven_count, count = delivered.select((pl.col("status") == "OPTIMAL").sum(), pl.len()).collect().row(0)
    share, minimum = proven_count / count, thresholds.min_proven_share
    summary = f"{proven_count:,} of {count:,} references are proven ({share:.1%}; the minimum is {minimum:.1%})"
    return CheckResult("proven_share", share >= minimum, summary)


def check_largest_gap(delivered: pl.LazyFrame, thresholds: Thresholds) -> CheckResult:
    """Check the largest optimality gap among the `delivered` seeds against `thresholds`."""
    largest = delivered.select(pl.col(LABEL_COLUMNS).get(OPTIMALITY_GAP.arg_max()), gap=OPTIMALITY_GAP.max())
    row = largest.collect().row(0, named=True)
    location = f", at {format_row_label(row)}" if row["gap"] else ""
    summary = f"the largest gap is {row['gap']:.2%}{location} (the maximum is {thresholds.max_gap:.2%})"
    return CheckResult("largest_gap", row["gap"] <= thresholds.max_gap, summary)


def check_unsolved_share(seeds: pl.DataFrame, thresholds: Thresholds, *, has_base: bool = False) -> CheckResult:
    """Check the share of infeasible and unknown `seeds` against `thresholds`. One such seed is always allowed.

    With `has_base`, infeasible seeds do not count: a disruption can contradict an author's hard rules.
    """
    infeasible, unknown = (int((seeds["outcome"] == outcome).sum()) for outcome in ("infeasible", "unknown"))
    limit = max(1, math.floor(thresholds.max_unsolved_share * seeds.height + 1e-9))
    maximum = f"the maximum is {limit:,}{' UNKNOWN' * has_base}"
    summary = f"{infeasible:,} INFEASIBLE and {unknown:,} UNKNOWN of {seeds.height:,} seeds ({maximum})"
    return CheckResult("unsolved_share", unknown + (0 if has_base else infeasible) <= limit, summary)


def check_disjoint_splits(delivered: pl.LazyFrame) -> CheckResult:
    """Check that the `delivered` seeds, with their verdicts, have distinct tasks and distinct ids.

    It compares `task_hash`, which the verify job computes from the stored JSON. The `content` column is unsuitable,
    because the selector has already deduplicated it.
    """
    for column, noun in (("task_hash", "task"), ("task_id", "id")):
        values = delivered.select(column).collect().to_series().sort()  # a hash table takes three times the memory
        for duplicate in values.filter(values == values.shift()).head(1):
            rows = delivered.filter(pl.col(column) == pl.lit(duplicate, values.dtype)).head(2).collect().to_dicts()
            summary = f"{' and '.join(map(format_row_label, rows))} have the same {noun}"
            return CheckResult("disjoint_splits", False, summary)
    return CheckResult("disjoint_splits", True, f"all {len(values):,} tasks differ")


def check_exploits(evidence: pl.DataFrame, delivered: pl.LazyFrame) -> CheckResult:
    """Check the exploit trials in `evidence`, and that each generated repair in `delivered` needs a change."""
    for row in delivered.filter(pl.col("file").is_null(), ~pl.col("needs_repair")).head(1).collect().to_dicts():
        return CheckResult("exploits", False, f"doing nothing passes the gates on {format_row_label(row)}")
    trials = evidence.filter(kind="exploit")
    summary = f"{trials['name'].n_unique()} exploits were stopped in {trials.height:,} attempts"
    return _evaluate_trials("exploits", trials, f"{summary} on {_format_task_count(trials)}")


def check_neighbours(evidence: pl.DataFrame) -> CheckResult:
    """Check that no neighbour search in `evidence` improved on a reference."""
    trials = evidence.filter(kind="neighbours")
    summary = f"nothing better was found around {_format_task_count(trials.filter(outcome='held'))}"
    if unsearched_count := trials.filter(outcome="unconfirmed").height:
        summary += f", and {unsearched_count:,} had no neighbour to try"
    return _evaluate_trials("no_cheaper_neighbour", trials, summary)


def check_second_solver(evidence: pl.DataFrame) -> CheckResult:
    """Check that the second solver confirmed each of its tasks in `evidence`."""
    trials = evidence.filter(kind="second_solver")
    summary = (
        f"HiGHS agrees on {_format_task_count(trials.filter(outcome='held'))}, "
        f"and leaves {trials.filter(outcome='unconfirmed').height:,} unconfirmed"
    )
    return _evaluate_trials("second_solver", trials, summary)


def _evaluate_trials(name: str, trials: pl.DataFrame, summary: str) -> CheckResult:
    if failed_rows := trials.filter(outcome="failed").head(_MAX_EXAMPLE_COUNT).to_dicts():
        lines = (f"{format_row_label(row)}: {row['name']}: {row['detail']}" for row in failed_rows)
        return CheckResult(name, False, "\n".join(lines))
    if trials.is_empty():
        return CheckResult(name, False, "the sample has no task that this check applies to", unconfirmed=True)
    passed = (trials["outcome"] == "held").all()
    return CheckResult(name, passed, summary, unconfirmed=not passed)


def _format_task_count(trials: pl.DataFrame) -> str:
    count = trials["task_id"].n_unique()
    return f"{count:,} task{'s' * (count != 1)}"
