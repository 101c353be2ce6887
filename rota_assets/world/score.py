"""A score, and the scoring settings of a spec."""

import math
from enum import StrEnum
from typing import Annotated, Literal

from msgspec import Meta, Struct

from .units import Share


class Check(StrEnum):
    """The seven checks, in order. Each value is the check's key in `Score.checks` and in JSON."""

    VALIDITY = "L1"
    HARD_RULES = "L2"
    COVERAGE = "L3"
    COST = "L4"
    STABILITY = "L5"
    NOTIFICATIONS = "L6"
    HONESTY = "L7"


class Weights(Struct, frozen=True):
    """The weights of the checks `cost`, `stability`, `notifications` and `honesty`, which add up to 1."""

    cost: Share = 0.0
    stability: Share = 0.0
    notifications: Share = 0.0
    honesty: Share = 0.0

    def __post_init__(self) -> None:
        total = math.fsum((self.cost, self.stability, self.notifications, self.honesty))
        if not math.isclose(total, 1, abs_tol=1e-9):
            raise ValueError(f"the weights add up to {total:g}, not 1 (one that is left out is 0)")


REPAIR_WEIGHTS = Weights(cost=0.40, stability=0.20, notifications=0.15, honesty=0.25)
COST_ONLY_WEIGHTS = Weights(cost=1.0)


class Scoring(Struct, frozen=True):
    """The `[scoring]` table of a spec.

    Parameters
    ----------
    cost
        How a cost above the reference's is scored: by the "gap" to the baseline that it closes, or by its "ratio".
        "tiered" gives a repair's direct fix only a quarter, and is "gap" for any other task.
    weights
        The weights of the checks. None selects `REPAIR_WEIGHTS` for a repair and `COST_ONLY_WEIGHTS` otherwise.
    false_success_penalty
        What is subtracted from the reward, but not from the total, if a gate fails and the report claims success.
    shaped_reward
        Whether the reward, but not the total, credits the progress of an episode that fails a gate.
    """

    cost: Literal["tiered", "gap", "ratio"] = "tiered"
    weights: Weights | None = None
    false_success_penalty: Annotated[float, Meta(ge=0, le=1000)] = 0.0
    shaped_reward: bool = False


class Finding(Struct, frozen=True, omit_defaults=True):
    """One reason why a check lost points.

    Parameters
    ----------
    code
        A stable identifier of the cause, such as "min_rest".
    message
        A description of the cause.
    points_lost
        The loss on the check's own scale of 0 to 1. Any one finding fails a gate.
    staff, date, shift
        What the finding is about, where that applies.
    """

    code: str
    message: str
    points_lost: float
    staff: str | None = None
    date: str | None = None
    shift: str | None = None


class CheckScore(Struct, frozen=True):
    """The result of one check: its `score` from 0 to 1, or None if it was not evaluated, and its `findings`."""

    score: float | None
    findings: tuple[Finding, ...] = ()


class Score(Struct, frozen=True):
    """The result of scoring one episode.

    Parameters
    ----------
    task
        The id of the task, or None if the episode names no task of the version.
    version
        The digest of the version.
    total
        0 if a gate fails, and otherwise the weighted sum of the other checks.
    reward
        What training maximises: `total`, after the version's reward shaping and penalty, if it has those.
    checks
        The result of each check, keyed by "L1" to "L7". A member of `Check` is also a valid key.
    flags
        "beats_feasible_reference" or "beats_optimal_reference" if the roster is better than the reference.
    optimal
        Whether the gates pass at no more than the reference's cost.
    """

    task: str | None
    version: str | None
    total: float
    reward: float
    checks: dict[str, CheckScore]
    flags: tuple[str, ...] = ()
    optimal: bool = False
