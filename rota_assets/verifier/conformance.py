"""Episodes that a version stores with their scores, to detect a release that scores them differently."""

import math
from collections.abc import Iterable
from typing import Any

from msgspec import Struct

from ..core.errors import InputError
from ..world.reference import Target
from ..world.score import Scoring
from ..world.task import Task
from .inspection import Inspector
from .scoring import score_episode


class DriftError(InputError):
    """This release scores a version, or lays out its prompts, differently from the one that froze it."""


class ScoredEpisode(Struct, frozen=True):
    """An `episode` with its `name` and its recorded `numbers`: the total, the reward and each check's score."""

    name: str
    episode: dict[str, Any]
    numbers: dict[str, float | None]


class Case(Struct, frozen=True):
    """A `task`, the `target` that it is scored against, and its scored `episodes`. All stored formats use this."""

    task: Task
    target: Target
    episodes: list[ScoredEpisode]


def record_case(task: Task, target: Target, episodes: Iterable[tuple[str, dict[str, Any]]], scoring: Scoring) -> Case:
    """Score each (name, episode) pair of `episodes` on `task` against `target` with the settings `scoring`."""
    inspector, scored = Inspector(task), []
    for name, episode in episodes:
        score = score_episode(episode, inspector, target, scoring)
        numbers = {"total": score.total, "reward": score.reward} | {
            check: result.score for check, result in score.checks.items()
        }
        scored.append(ScoredEpisode(name, episode, {key: value and round(value, 9) for key, value in numbers.items()}))
    return Case(task, target, scored)


def find_first_drift(cases: Iterable[Case], scoring: Scoring) -> str | None:
    """Rescore `cases` with the settings `scoring`, and describe the first number that differs, if any does."""
    for case in cases:
        episodes = [(stored.name, stored.episode) for stored in case.episodes]
        rescored = record_case(case.task, case.target, episodes, scoring).episodes
        for stored, current in zip(case.episodes, rescored, strict=True):
            for key, expected in stored.numbers.items():
                actual = current.numbers.get(key)
                if actual != expected and (
                    actual is None or expected is None or not math.isclose(actual, expected, abs_tol=2e-9)
                ):
                    return f"the episode {stored.name!r} gets {key} = {actual}, where it got {expected}"
    return None
