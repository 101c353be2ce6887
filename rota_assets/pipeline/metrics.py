"""Metrics of a reference, as expressions over the seeds table. The checks, the UI and the reports share them."""

import polars as pl

_COST, _BASELINE_COST = pl.col("objective_value"), pl.col("baseline_cost")

OPTIMALITY_GAP = ((_COST - pl.col("best_objective_bound")) / _COST).fill_nan(0.0)  # a share of the reference's cost
BASELINE_SAVING = ((_BASELINE_COST - _COST) / _BASELINE_COST).fill_nan(0.0)  # a share of the baseline's cost
