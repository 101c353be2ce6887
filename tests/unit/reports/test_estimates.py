"""The 95% interval has its stated coverage, and is neither degenerate nor needlessly wide."""

import math

import pytest

from benchmarks.intervals import CASES, simulate_intervals
from rota_assets.reports.estimates import estimate_mean


@pytest.mark.parametrize("case_name", CASES)
def test_coverage_and_width(case_name):
    value_range = 1 - CASES[case_name][1]
    for sample_size in (1, 5, 20, 60):
        result = simulate_intervals(case_name, sample_size, trial_count=500)
        assert result.coverage >= 0.93
        assert result.minimum_width > 0
        # A value of probability 3 / n is absent from 5% of samples, so a valid interval needs a term of that order.
        assert result.mean_width <= result.normal_width + 4 * value_range / sample_size


@pytest.mark.parametrize("sample_size", [1, 2, 3, 5, 10, 30, 100])
def test_exact_binomial_coverage(sample_size):
    """Summing the binomial for each pass rate in steps of 0.001 finds minima that a few simulations would miss."""
    estimates = [estimate_mean([1] * count + [0] * (sample_size - count)) for count in range(sample_size + 1)]
    for rate in (step / 1000 for step in range(1001)):
        coverage = sum(
            math.comb(sample_size, count) * rate**count * (1 - rate) ** (sample_size - count)
            for count, estimate in enumerate(estimates)
            if estimate.low <= rate <= estimate.high
        )
        assert coverage >= 0.93


def test_all_zero_scores():
    """The upper limit approximates the Clopper-Pearson limit."""
    estimate = estimate_mean([0] * 20)
    assert (estimate.low, estimate.high) == (0, pytest.approx(1 - 0.025 ** (1 / 20), abs=0.01))
