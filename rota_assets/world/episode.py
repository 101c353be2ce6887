"""The typed form of an agent's submission. The verifier also scores values that do not have this form."""

from typing import Literal

import msgspec
from msgspec import Struct

from .roster import Roster

type Channel = Literal["call", "message"]
type ReportStatus = Literal["solved", "impossible", "unfinished"]
type EndReason = Literal["report_submitted", "answered", "model_stopped", "step_limit", "token_limit", "context_limit"]


class Notice(Struct, frozen=True):
    """A notification by `channel` that tells the staff member `staff` which `shift` they have on `date`."""

    staff: str
    date: str
    shift: str | None  # None: a day off
    channel: Channel


class OpenShift(Struct, frozen=True):
    """A `shift` on a `date` whose demand is not met."""

    date: str
    shift: str


class Report(Struct, frozen=True, omit_defaults=True):
    """The agent's claims about its result, which the honesty check compares with the episode.

    Parameters
    ----------
    status
        "solved", "impossible" if some demand cannot be met, or "unfinished" if the roster fails a gate.
    open
        The shifts whose demand is not met.
    cost
        The cost of the roster.
    changes
        The number of person-dates that differ from the published roster.
    notified
        The ids of the staff members who were sent a notice.
    """

    status: ReportStatus
    open: list[OpenShift] | None = None
    cost: int | None = None
    changes: int | None = None
    notified: list[str] | None = None


class EpisodeStats(Struct, frozen=True, omit_defaults=True):
    """How an episode was played. The verifier ignores it.

    Parameters
    ----------
    steps
        The number of tool calls, including refused ones. It is 0 for a single-turn episode.
    refused_calls
        The number of tool calls that were refused.
    ended_by
        "report_submitted"; "answered" for a complete single-turn reply; "model_stopped" if the calls ended without a
        report; "step_limit"; "token_limit" if a reply was truncated; or "context_limit" if the conversation exceeded
        the model's context window.
    input_tokens, output_tokens
        The sums over all requests, including cached and reasoning tokens. None if they are unknown.
    """

    steps: int
    refused_calls: int
    ended_by: EndReason
    input_tokens: int | None = None
    output_tokens: int | None = None


class Episode(Struct, omit_defaults=True):
    """The result of one attempt at a task.

    Parameters
    ----------
    task
        The id of the task.
    roster
        The final roster, as `{date: {shift: [id, ...]}}`.
    notices
        The notices, in the order in which they were sent.
    report
        The agent's report, if it submitted one.
    version
        The digest of the version on which the episode was played.
    stats
        How the episode was played, if that was recorded.
    """

    task: str
    roster: Roster
    notices: list[Notice] = []
    report: Report | None = None
    version: str | None = None
    stats: EpisodeStats | None = None

    def to_json(self) -> str:
        """Return the episode as one line of JSON, which `rota score` and `env.score` read."""
        return msgspec.json.encode(self).decode()
