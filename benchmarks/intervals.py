"""Coverage and width of the reports' 95% interval, by seeded simulation: `python -m benchmarks.intervals`."""

import math
import random
from statistics import NormalDist, fmean
from typing import NamedTuple

from rota_assets.reports.estimates import estimate_mean

SAMPLE_SIZES = (1, 2, 5, 10, 20, 60, 200)
TRIAL_COUNT = 10_000

type Distribution = dict[float, float]  # the probability of each value

SCORES: dict[str, Distribution] = {
    "all zero": {0: 1},
    "very weak": {0: 0.98, 1: 0.02},
    "weak": {0: 0.9, 0.2: 0.04, 0.6: 0.04, 1: 0.02},
    "bimodal": {0: 0.5, 1: 0.5},
    "failed gates or high": {0: 0.3, 0.6: 0.2, 0.8: 0.3, 1: 0.2},
    "uniform": {index / 10: 1 / 11 for index in range(11)},
    "narrow, rare zero": {0: 0.02, 0.55: 0.3, 0.6: 0.38, 0.65: 0.3},
    "strong": {0: 0.03, 0.85: 0.17, 1: 0.8},
    "all one": {1: 1},
}


def subtract_independent(first: Distribution, second: Distribution) -> Distribution:
    """The distribution of `second` minus `first`."""
    differences: Distribution = {}
    for first_value, first_probability in first.items():
        for second_value, second_probability in second.items():
            value = round(second_value - first_value, 9)
            differences[value] = differences.get(value, 0) + first_probability * second_probability
    return differences


DIFFERENCES: dict[str, Distribution] = {
    "identical models": {0: 1},
    "rare regression": {-1: 0.03, 0: 0.97},
    "small gain, rare loss": {-1: 0.02, 0.05: 0.98},
    **{
        f"{second} − {first}": subtract_independent(SCORES[first], SCORES[second])
        for first, second in (("very weak", "weak"), ("weak", "strong"), ("bimodal", "bimodal"))
    },
}
CASES = {name: (scores, 0.0) for name, scores in SCORES.items()} | {
    f"paired: {name}": (differences, -1.0) for name, differences in DIFFERENCES.items()
}


class SimulationResult(NamedTuple):
    coverage: float
    mean_width: float
    minimum_width: float
    normal_width: float  # of the normal interval with the true variance, which a sample does not reveal


def simulate_intervals(case_name: str, sample_size: int, trial_count: int) -> SimulationResult:
    """Draw `trial_count` samples of `sample_size` from the case `case_name`, and summarise their intervals."""
    distribution, minimum = CASES[case_name]
    generator = random.Random(f"{case_name} {sample_size}")
    values, weights = list(distribution), list(distribution.values())
    true_mean = fmean(values, weights)
    variance = fmean([(value - true_mean) ** 2 for value in values], weights)
    estimates = [estimate_mean(generator.choices(values, weights, k=sample_size), minimum) for _ in range(trial_count)]
    widths = [estimate.high - estimate.low for estimate in estimates]
    return SimulationResult(
        fmean(estimate.low <= true_mean <= estimate.high for estimate in estimates),
        fmean(widths),
        min(widths),
        2 * NormalDist().inv_cdf(0.975) * math.sqrt(variance / sample_size),
    )


def print_table() -> None:
    print(f"Coverage (mean width) of the 95% interval, from {TRIAL_COUNT:,} samples each, by number of tasks")
    print(f"{'':32}", *(f"{size:>14}" for size in SAMPLE_SIZES))
    coverages = []
    for name in CASES:
        results = [simulate_intervals(name, size, TRIAL_COUNT) for size in SAMPLE_SIZES]
        coverages += [result.coverage for result in results]
        print(f"{name:32}", *(f"{result.coverage:7.1%} ({result.mean_width:.2f})" for result in results), flush=True)
    print(f"Lowest coverage: {min(coverages):.1%}")


if __name__ == "__main__":
    print_table()
