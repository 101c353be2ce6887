"""A mean of bounded values with its 95% confidence interval. `benchmarks.intervals` measures its coverage."""

import math
from collections.abc import Sequence
from statistics import NormalDist, fmean

from msgspec import Struct

_Z_SCORE = NormalDist().inv_cdf(0.975)


class Estimate(Struct, frozen=True):
    """A mean with the limits of its interval. All three fields are None for an empty sample."""

    mean: float | None
    low: float | None
    high: float | None

    def __str__(self) -> str:
        return "–" if self.mean is None else f"{self.mean:.3f} ({self.low:.3f} to {self.high:.3f})"


def estimate_mean(values: Sequence[float], minimum: float = 0.0) -> Estimate:
    """Estimate the mean of a distribution on [`minimum`, 1] from the sample `values`.

    Each limit is a quantile of the Bayesian bootstrap of `values` plus one pseudo-observation at that end of the range.
    The pseudo-observation accounts for rare extreme values that the sample lacks, which make Student's interval
    undercover. For values of only 0 and 1 the construction is the Clopper-Pearson interval.
    """
    if not values:
        return Estimate(None, None, None)
    low, high = _compute_quantile([*values, minimum], -_Z_SCORE), _compute_quantile([*values, 1.0], _Z_SCORE)
    return Estimate(fmean(values), max(minimum, low), min(1.0, high))


def _compute_quantile(values: Sequence[float], z_score: float) -> float:
    """The Cornish-Fisher quantile of the mean of `values` under flat Dirichlet weights, from its exact moments."""
    count, mean = len(values), fmean(values)
    variance = fmean((value - mean) ** 2 for value in values) / (count + 1)
    if not variance:
        return mean
    third_moment = 2 * fmean((value - mean) ** 3 for value in values) / ((count + 1) * (count + 2))
    return mean + z_score * math.sqrt(variance) + (z_score**2 - 1) * third_moment / (6 * variance)
