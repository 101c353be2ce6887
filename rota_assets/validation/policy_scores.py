"""Score fixed ways to play a task, for a version's card."""

from collections.abc import Iterator

from ..policies import POLICIES
from ..world.roster import Roster
from ..world.score import Check
from .exploit_context import ExploitContext
from .trial import Trial


def score_policies(context: ExploitContext) -> Iterator[Trial]:
    """Yield what each trivial and each scripted policy gets on the task of `context`."""
    baseline, build_episode = context.reference.baseline_roster, context.build_truthful_episode
    rosters: dict[str, Roster | None] = {
        "do_nothing": context.task.initial_roster,
        "empty_roster": {date: {} for date in context.roster},
        "baseline": baseline,
        "direct_fix": context.reference.direct_roster,
        **{name: run_policy(context.inspector) for name, run_policy in POLICIES.items()},
    }
    episodes = {name: build_episode(roster) for name, roster in rosters.items() if roster}
    episodes["reference_in_silence"] = {"roster": context.roster}
    if baseline:
        episodes["baseline_in_silence"] = {"roster": baseline}
    for name, episode in episodes.items():
        score = context.score_episode(episode)
        cost_score = score.checks[Check.COST].score
        yield Trial(
            "policy", name, "recorded", score.total, "", cost_score is not None, score.optimal, cost_score or 0.0
        )
