"""The staffing of one shift or period during a search."""

from collections import Counter
from collections.abc import Set

from ..verifier.timetable import Slot
from ..world.task import CoverPrices, Demand
from .objective import BREACH_VIOLATION, Objective

type Transfers = list[tuple[int, Set[str]]]  # 1 for a worker who joins or -1 for one who leaves, with their skills


class Cover:
    """Counts the workers towards `demand`, which the unstarted `slots` can meet. `prices` are the task's."""

    def __init__(self, demand: Demand, slots: list[Slot], prices: CoverPrices | None) -> None:
        self.slots, self.capacity, self.worker_count = slots, demand.capacity, 0
        self._demand, self._prices = demand, prices
        self._skill_counts: Counter[str] = Counter()
        self.objective = self.evaluate_transfers([])

    def evaluate_transfers(self, transfers: Transfers) -> Objective:
        """Return what `objective` would be after `transfers`."""
        demand, prices = self._demand, self._prices
        count = self.worker_count + sum([sign for sign, _ in transfers])
        under, over = max(0, demand.count - count), max(0, count - self.capacity)
        for skill, min_count in demand.at_least.items():
            holder_count = self._skill_counts[skill] + sum([sign for sign, skills in transfers if skill in skills])
            under += max(0, min_count - holder_count)
        if prices is None:
            return Objective(BREACH_VIOLATION * over, under)
        under_price = prices.under if demand.under_price is None else demand.under_price
        over_price = prices.over if demand.over_price is None else demand.over_price
        return Objective(0, max(0, demand.min_count - count), under * under_price + over * over_price)

    def apply_transfers(self, transfers: Transfers) -> None:
        """Update the counts and `objective` with `transfers`."""
        self.objective = self.evaluate_transfers(transfers)
        for sign, skills in transfers:
            self.worker_count += sign
            self._skill_counts.update(dict.fromkeys(skills, sign))

    @property
    def is_deficient(self) -> bool:
        """Whether a place is open, or the staffing has a price."""
        return bool(self.objective.open or self.objective.cost)
