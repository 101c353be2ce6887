"""Compare two episode files on the tasks that both played."""

from collections.abc import Callable
from statistics import fmean

from msgspec import Struct, field
from msgspec.structs import asdict

from .estimates import Estimate, estimate_mean
from .summary import Coverage
from .task_tally import TIE_TOLERANCE, TaskTally


class PairedMeasure(Struct, kw_only=True):
    """One measure of two episode files, over their shared tasks."""

    first_mean: float | None
    second_mean: float | None
    difference: Estimate  # second minus first, paired by task
    better_count: int = field(name="better")  # tasks on which the second scores higher
    tie_count: int = field(name="same")
    worse_count: int = field(name="worse")


class PairedComparison(PairedMeasure):
    """A comparison of two episode files on one split. The inherited fields compare the totals, and are encoded last."""

    first: str
    second: str
    split: str
    coverage: Coverage
    gate_pass_rate: PairedMeasure
    optimal_rate: PairedMeasure


def compare_models(
    names: tuple[str, str], first: dict[str, TaskTally], second: dict[str, TaskTally], split: str, task_count: int
) -> PairedComparison:
    """Compare the files `names`, whose tallies by task id are `first` and `second`, on a `split` of `task_count`."""
    pairs = [(tally, second[task_id]) for task_id, tally in first.items() if task_id in second]
    return PairedComparison(
        *names,
        split=split,
        coverage=Coverage(len(pairs), task_count),
        gate_pass_rate=_compare_measure(pairs, TaskTally.get_gate_pass_rate),
        optimal_rate=_compare_measure(pairs, TaskTally.get_optimal_rate),
        **asdict(_compare_measure(pairs, TaskTally.get_mean_total)),
    )


def _compare_measure(
    pairs: list[tuple[TaskTally, TaskTally]], get_value: Callable[[TaskTally], float]
) -> PairedMeasure:
    differences = [get_value(second) - get_value(first) for first, second in pairs]
    return PairedMeasure(
        first_mean=fmean(get_value(first) for first, _ in pairs) if pairs else None,
        second_mean=fmean(get_value(second) for _, second in pairs) if pairs else None,
        difference=estimate_mean(differences, minimum=-1),
        better_count=sum(difference > TIE_TOLERANCE for difference in differences),
        tie_count=sum(abs(difference) <= TIE_TOLERANCE for difference in differences),
        worse_count=sum(difference < -TIE_TOLERANCE for difference in differences),
    )
