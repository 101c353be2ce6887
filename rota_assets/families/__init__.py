"""Task generators. A family maps a seed to a task, without calling the solver.

A plug-in family can import everything that it needs from this package. `rules` has a class for each rule kind.
"""

# `family` imports all of these itself, so exporting them adds no import time and no module to a fingerprint.
from ..world import rules
from ..world.task import Agency, CoverPrices, Demand, Period, Premium, Repair, Shift, ShiftFilter, Staff, Task, Wish
from .draws import Draws
from .family import Family, Knobs, SeedMeasures

__all__ = [
    "Agency",
    "CoverPrices",
    "Demand",
    "Draws",
    "Family",
    "Knobs",
    "Period",
    "Premium",
    "Repair",
    "SeedMeasures",
    "Shift",
    "ShiftFilter",
    "Staff",
    "Task",
    "Wish",
    "rules",
]
