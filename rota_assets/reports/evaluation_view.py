"""Convert an `Evaluation` to a document."""

from collections.abc import Iterator, Mapping

from ..world.score import Check
from .checks import GATES, format_check
from .document import Block, Document, Plot, Section, Table, format_number
from .episode_stats import CountSummary
from .evaluation import DifficultyGroup, Evaluation, ModelResult, SplitEvaluation
from .paired_comparison import PairedComparison, PairedMeasure
from .summary import Summary
from .task_tally import select_shown_k

_MAX_TERMINAL_FINDINGS = 6
_MAX_PLOT_TITLE_LENGTH = 40
_AVERAGING_NOTE = (
    "The episodes of each task are averaged first, and then the tasks played. Parentheses hold 95% intervals. "
    "To compare models that played different tasks, use the paired comparison."
)
_PAIR_HEADER = ("", "values", "difference (95% interval)", "better/same/worse", "verdict")
_MEASURE_LABELS = ("gate pass rate", "optimal rate", "mean")


def build_evaluation_document(evaluation: Evaluation) -> Document:
    """Build a document with one group of sections for each split of `evaluation`."""
    sections = [
        section._replace(title=f"{section.title} (split {split})")
        for split, result in evaluation.by_split.items()
        for section in _build_split_sections(result)
    ]
    return Document(f"Report on {evaluation.pin.partition('+')[0]}", evaluation.pin, sections)


def _build_split_sections(result: SplitEvaluation) -> Iterator[Section]:
    yield Section("Scores", [_AVERAGING_NOTE, _build_score_table(result.models)])
    if result.pairs:
        yield Section(
            "Paired comparison on shared tasks", [block for pair in result.pairs for block in _build_pair_blocks(pair)]
        )
    if models := [model for model in result.models if model.coverage.played]:
        plots = [Plot(model.name[-_MAX_PLOT_TITLE_LENGTH:], model.total_histogram) for model in models]
        yield Section("Tasks played, by mean score", [plots], in_terminal=False)
        yield Section("Checks", [_build_model_table(models, list(map(_format_checks, models)))])
        if models[0].by_level:
            yield Section("By level", [_build_group_table("level", {model.name: model.by_level for model in models})])
        yield Section("By difficulty", [_build_group_table("", {model.name: model.by_difficulty for model in models})])
        if (stats_table := _build_stats_table(models)).rows:
            yield Section("How episodes were played", [stats_table])
    for model in result.models:
        yield from _build_model_sections(model)


def _build_model_table(models: list[ModelResult], columns: list[dict[str, str]]) -> Table:
    """Build a table with one column for each model. The dicts in `columns` have the same keys, which label the rows."""
    rows = [(label, *(column[label] for column in columns)) for label in columns[0]]
    return Table(("", *(model.name for model in models)), rows)


def _build_score_table(models: list[ModelResult]) -> Table:
    has_other_splits = any(model.other_split_count for model in models)
    has_exclusions = any(model.excluded_count for model in models)
    has_repeats = any(model.ties.task_count for model in models)
    shown_k = sorted({k for model in models for k in select_shown_k(model.pass_k)})
    columns = [
        {
            **dict(zip(_MEASURE_LABELS, _format_measures(model), strict=True)),
            **{f"pass^{k}": format_number(model.pass_k.get(k)) for k in shown_k},
            **({"tasks whose rollouts all tie": str(model.ties)} if has_repeats else {}),
            "played": str(model.coverage),
            "mean with missing tasks as 0": format_number(model.mean_missing_as_zero),
            "episodes": f"{model.episode_count:,}",
            "malformed episodes, scored 0": f"{model.malformed_count:,}",
            "… that name no task (counted as missing)": f"{model.unattributed_count:,}",
            **({"episodes on other splits": f"{model.other_split_count:,}"} if has_other_splits else {}),
            **({"excluded: task not in this version": f"{model.excluded_count:,}"} if has_exclusions else {}),
        }
        for model in models
    ]
    return _build_model_table(models, columns)


def _format_checks(model: ModelResult) -> dict[str, str]:
    return {
        "played": str(model.coverage),
        **{f"{format_check(gate)}: passed": f"{model.pass_rates[gate]:.1%}" for gate in GATES},
        "all gates: passed": f"{model.pass_rates['all']:.1%}",
        **{
            f"{format_check(Check(key))}: mean where judged": format_number(mean)
            for key, mean in model.check_means.items()
        },
    }


def _format_measures(summary: Summary) -> list[str]:
    return [str(summary.gate_pass_rate), str(summary.optimal_rate), str(summary.total)]


def _build_group_table[K](key_label: str, groups_by_model: Mapping[str, Mapping[K, DifficultyGroup]]) -> Table:
    """Build a table with a row for each group and model. The models have the same groups. One model is not named."""
    has_names = len(groups_by_model) > 1
    rows = [
        (str(key), *[name] * has_names, *_format_measures(groups[key]), str(groups[key].coverage))
        for key in next(iter(groups_by_model.values()))
        for name, groups in groups_by_model.items()
    ]
    return Table((key_label, *["model"] * has_names, *_MEASURE_LABELS, "played"), rows)


def _build_stats_table(models: list[ModelResult]) -> Table:
    """Build a table of the stats that any of `models` records."""
    reasons = sorted({reason for model in models for reason in model.stats.ended_by})
    columns = [
        {
            "steps": _format_count(stats.steps),
            "refused calls": _format_count(stats.refused_calls),
            "input tokens": _format_count(stats.input_tokens),
            "output tokens": _format_count(stats.output_tokens),
            **{f"ended by {reason}": _format_share(stats.ended_by, reason) for reason in reasons},
        }
        for stats in (model.stats for model in models)
    ]
    table = _build_model_table(models, columns)
    return table._replace(rows=[row for row in table.rows if set(row[1:]) != {"–"}])


def _format_count(count: CountSummary) -> str:
    return f"mean {count.mean:,.1f}, max {count.max:,} (n = {count.episode_count:,})" if count.episode_count else "–"


def _format_share(counts: dict[str, int], key: str) -> str:
    count, total = counts.get(key, 0), sum(counts.values())
    return f"{count / total:.1%} ({count:,} of {total:,})" if total else "–"


def _build_pair_blocks(pair: PairedComparison) -> list[Block]:
    title = f"{pair.second} − {pair.first}"
    if not pair.coverage.played:
        return [f"{title}: no shared tasks"]
    rows = [
        (
            label,
            f"{format_number(measure.second_mean)} − {format_number(measure.first_mean)}",
            str(measure.difference),
            f"{measure.better_count:,}/{measure.tie_count:,}/{measure.worse_count:,}",
            _describe_verdict(pair, measure),
        )
        for label, measure in zip(_MEASURE_LABELS, (pair.gate_pass_rate, pair.optimal_rate, pair), strict=True)
    ]
    return [f"{title}, on {pair.coverage}:", Table(_PAIR_HEADER, rows)]


def _describe_verdict(pair: PairedComparison, measure: PairedMeasure) -> str:
    low, high = measure.difference.low or 0, measure.difference.high or 0
    return "no clear difference" if low <= 0 <= high else f"{pair.second if low > 0 else pair.first} is better"


def _build_model_sections(model: ModelResult) -> Iterator[Section]:
    header = ("finding", "episodes", "example")
    rows = [(finding["code"], f"{finding['episodes']:,}", finding["example"]) for finding in model.findings]
    if rows:
        yield Section(f"{model.name}: most frequent findings", [Table(header, rows[:_MAX_TERMINAL_FINDINGS])])
    if other_rows := rows[_MAX_TERMINAL_FINDINGS:]:
        yield Section(f"{model.name}: other findings", [Table(header, other_rows)], in_terminal=False)
    if rows := [(str(flagged["episode"]), flagged["task"], flagged["flags"]) for flagged in model.flagged_episodes]:
        title = f"{model.name}: episodes to review ({len(rows)} of {model.flagged_count:,})"
        yield Section(title, [Table(("episode", "task", "flag"), rows)])
    if model.missing_tasks:
        title = f"{model.name}: missing tasks ({len(model.missing_tasks)} of {model.missing_task_count:,})"
        yield Section(title, [", ".join(model.missing_tasks)], in_terminal=False)
