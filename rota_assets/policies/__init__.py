"""Scripted policies: deterministic heuristics that see only the task, and never its reference."""

from collections.abc import Callable

from ..verifier.inspection import Inspector
from ..world.roster import Roster
from .greedy import run_greedy
from .local_search import run_local_search

POLICIES: dict[str, Callable[[Inspector], Roster]] = {"greedy": run_greedy, "local_search": run_local_search}
