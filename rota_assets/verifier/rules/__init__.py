"""One check for each rule kind, which serves its hard and its soft form. Importing the package registers them all."""

from ..breaches import GROUP_CHECKS, RULE_CHECKS
from . import groups, rest, runs, workload

__all__ = ["GROUP_CHECKS", "RULE_CHECKS", "groups", "rest", "runs", "workload"]
