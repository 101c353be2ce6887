"""How reports group and label the seven checks."""

from ..verifier.scoring import CHECK_NAMES
from ..world.score import Check

GATES = (Check.VALIDITY, Check.HARD_RULES, Check.COVERAGE)


def format_check(check: Check) -> str:
    """Return the JSON key of `check`, followed by its name."""
    return f"{check} {CHECK_NAMES[check]}"
