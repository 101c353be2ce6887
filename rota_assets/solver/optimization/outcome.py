"""The result of minimising one objective, which every search method returns."""

from typing import NamedTuple

from ...world.reference import ProofMethod


class Outcome(NamedTuple):
    """The best solution found and the best lower bound proven."""

    values: list[int] | None  # by variable; None if no solution was found
    bound: int | None  # None if the program is infeasible
    method: ProofMethod  # the method that proved `bound`
