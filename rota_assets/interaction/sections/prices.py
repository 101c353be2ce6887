"""Describe how the cost is computed, and the agencies."""

from collections.abc import Iterator

from ...world.task import TaskKind
from ..formatting import format_name, format_names
from .context import PromptContext
from .filters import describe_filter


def describe_costs(context: PromptContext) -> Iterator[str]:
    """Yield the lines about each part of the cost in the task of `context`."""
    render, task = context.render, context.task
    is_repair = task.kind is TaskKind.REPAIR
    yield render("cost.repair", premium=task.require_repair().call_in_premium) if is_repair else render("cost.wages")
    if prices := task.cover_prices:
        key = "cost.cover_with_minimum" if "min_count" in context.features else "cost.cover"
        yield render(key, under=prices.under, over=prices.over)
    yield from context.render_for_features({"wishes": "cost.wishes", "soft_rules": "cost.soft_rules"})
    premiums = [
        render("cost.premium", percent=premium.percent, shifts=shifts)
        for premium in task.premiums
        if (shifts := describe_filter(context, premium))
    ]
    if premiums:
        yield " ".join([render("cost.premiums"), *context.render_for_features({"repair": "cost.premiums_in_repair"})])
        yield from premiums


def describe_agencies(context: PromptContext) -> Iterator[str]:
    """Yield the lines about the agencies, if the task of `context` is a repair."""
    render, task = context.render, context.task
    if task.kind is TaskKind.REPAIR:
        yield render("agency.heading" if task.agencies else "agency.none")
    for agency in task.agencies.values():
        skills = format_names(agency.skills) or render("none")
        yield render(
            "agency.line", agency=format_name(agency.id), price=agency.price, per_day=agency.per_day, skills=skills
        )
