"""Describe the rules that are always in force, and the task's own."""

from collections.abc import Iterator
from typing import Any

import msgspec

from ...world.rules import Rule
from ...world.task import TaskKind
from ..formatting import format_date, format_duration, format_name, format_names, quote_text
from ..sentences.rules import RULE_VARIANTS
from ..wording import Wording
from .context import PromptContext

_BUILT_IN_RULE_KEYS = {
    "leave": "rule.leave",
    "unavailable_shifts": "rule.unavailable_shifts",
    "declines": "rule.declines",
    "repair": "rule.always_in_repair",
}


def describe_built_in_rules(context: PromptContext) -> Iterator[str]:
    """Yield the lines about the rules that need no entry in the task of `context`."""
    yield context.render("rule.always")
    if context.task.kind is not TaskKind.PRICED:
        yield context.render("rule.within_maximum" if "max_count" in context.features else "rule.no_overstaffing")
    yield from filter(None, map(str.rstrip, context.render_for_features(_BUILT_IN_RULE_KEYS)))


def describe_task_rules(context: PromptContext) -> Iterator[str]:
    """Yield a heading and a line for each rule of the task of `context`."""
    task, dates = context.task, context.timetable.dates
    if task.rules or task.history:
        yield context.render(
            "rule.heading_with_history" if task.history else "rule.heading",
            first=format_date(dates[0]),
            last=format_date(dates[-1]),
            history_first=format_date(task.history_start.isoformat()),
        )
    for rule in task.rules:
        yield _describe_rule(context, rule)


def _describe_rule(context: PromptContext, rule: Rule) -> str:
    render, task, key = context.render, context.task, f"rule.{rule.kind}"
    values = {name: _format_field(render, name, value) for name, value in msgspec.structs.asdict(rule).items()}
    values |= {"first_date": task.history_start, "last_date": context.timetable.dates[-1]}
    variant_keys = [f"{key}.with_{name}" for name in ["history"] * bool(task.history) + rule.list_options()]
    sentence_key = next((variant for variant in variant_keys if variant in RULE_VARIANTS), key)
    options = [render(f"{key}.{name}") for name, _ in rule.option_sentences if values[name]]
    sentence = " ".join([render(sentence_key, **values), *options])
    if rule.name:
        sentence = render("rule.named", name=quote_text(rule.name), sentence=sentence)
    if rule.staff is None or len(rule.staff) == len(task.staff):
        who = render("rule.everyone")
    else:
        who = format_names(rule.staff) or render("rule.nobody")
    if rule.weight is None:
        return render("rule.line", sentence=sentence, who=who)
    return render("rule.soft_line", sentence=sentence, who=who, weight=rule.weight, unit=render(f"{key}.unit"))


def _format_field(render: Wording, name: str, value: Any) -> object:
    match name, value:
        case "minutes", int():
            return format_duration(value)
        case "shifts", None:
            return render("rule.any_shift")
        case "shifts", _:
            return render("rule.some_shifts", shifts=" or ".join(map(format_name, value)) or render("none"))
        case _, tuple():
            return format_names(map(str, value)) or render("none")
    return format_name(value) if isinstance(value, str) else value
