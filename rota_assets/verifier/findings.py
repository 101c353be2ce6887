"""Constructors and formatters for the findings of all checks."""

from collections.abc import Iterable
from itertools import islice

from ..world.score import CheckScore, Finding

MAX_GATE_FINDINGS = 100
FULL_SCORE = CheckScore(1.0)


def build_gate_finding(
    code: str, message: str, staff: str | None = None, date: str | None = None, shift: str | None = None
) -> Finding:
    """Return a finding with `code` and `message` that loses the whole check, about `staff`, `date` and `shift`."""
    return Finding(code, message, 1.0, staff, date, shift)


def limit_findings(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """Return at most `MAX_GATE_FINDINGS` of `findings`. One already fails a gate, so the rest are not computed."""
    return tuple(islice(findings, MAX_GATE_FINDINGS))


def format_duration(minutes: int) -> str:
    """Return `minutes` in the form "7 h" or "7 h 30 min"."""
    return f"{minutes // 60} h {minutes % 60} min" if minutes % 60 else f"{minutes // 60} h"


def format_count(number: int, noun: str) -> str:
    """Return `number` followed by `noun`, in the plural unless `number` is 1."""
    return f"{number} {noun}{'s' * (number != 1)}"
