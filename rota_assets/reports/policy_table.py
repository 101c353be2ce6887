"""What the trivial and the scripted policies earn on a version's tasks, by level."""

import polars as pl
from msgspec import Struct

from .document import Table, format_number

_LABELS = {"local_search": "greedy with local search"}
_LEVEL_POLICIES = ("baseline", "direct_fix", "greedy", "local_search")  # the others earn the same at every level


class PolicyResult(Struct, frozen=True):
    """The means of one `policy` on `tasks` sampled tasks of `level`, or of the whole version if that is None."""

    level: int | None
    policy: str
    tasks: int
    mean: float
    gate_pass_rate: float | None = None  # formats 1 and 2 did not record this or the next two
    optimal_rate: float | None = None
    mean_cost_score: float | None = None  # a failed gate counts as 0


def summarize_policies(evidence: pl.DataFrame) -> list[PolicyResult]:
    """Return each policy's results in `evidence` over all tasks, and then by level if the tasks have several."""
    trials = evidence.filter(kind="policy")
    columns = {"mean": "score", "gate_pass_rate": "passed", "optimal_rate": "optimal", "mean_cost_score": "cost_score"}
    aggregates = {field: pl.mean(column) for field, column in columns.items() if column in trials.columns}
    rows = trials.group_by(policy="name", maintain_order=True).agg(tasks=pl.len(), level=None, **aggregates).to_dicts()
    if "level" in trials.columns and trials["level"].n_unique() > 1:
        trials = trials.filter(pl.col("name").is_in(_LEVEL_POLICIES)).drop_nulls("level")
        groups = trials.sort("level", maintain_order=True).group_by("level", policy="name", maintain_order=True)
        rows += groups.agg(tasks=pl.len(), **aggregates).to_dicts()
    return [PolicyResult(**row) for row in rows]


def build_policy_table(results: list[PolicyResult], *, is_repair: bool) -> Table:
    """Return `results` as a table. With `is_repair`, the baseline is called the quick fix."""
    has_levels = any(result.level for result in results)
    rows = [
        (
            *[str(result.level or "all")] * has_levels,
            _LABELS.get(result.policy, result.policy)
            .replace("baseline", "quick fix" if is_repair else "baseline")
            .replace("_", " "),
            *("" if rate is None else f"{rate:.0%}" for rate in (result.gate_pass_rate, result.optimal_rate)),
            format_number(result.mean),
            "" if result.mean_cost_score is None else format_number(result.mean_cost_score),
            str(result.tasks),
        )
        for result in results
    ]
    return Table((*["level"] * has_levels, "policy", "gates passed", "optimal", "mean", "cost score", "tasks"), rows)
