"""The generator's settings at each level."""

from typing import Literal, NamedTuple

from ..wards.shift_patterns import PatternName


class LevelSettings(NamedTuple):
    """What one level generates. A spec's knobs override the fields of the same names."""

    staff: int
    days: int
    gap_count: int  # the assignments that disruptions remove or add, apart from those of a bottleneck
    chain_length: int  # the people who leave one shift for another, in the planted repair of one gap
    decline_share: float  # of the days off on which a person could shorten a chain
    capped_share: float  # of the staff, who work no overtime
    no_agency: float
    tightness: float = 0.95
    shift_pattern: Literal["any"] | PatternName = "any"
    sickness: float | None = None  # the share of staff who are sick, which replaces `gap_count`
    demand_rise: float = 0.35
    lost_qualification: float = 0.25
    declines: float = 1.0  # the share of tasks to which `decline_share` applies
    # The unused minutes of a contract are drawn up to this. None gives just those that the planted repair needs.
    max_spare_minutes: int | None = None
    # A premium on every changed shift. It makes each candidate's wage matter, so that few repairs tie at the optimum.
    short_notice_percent: int = 0


MIN_PREMIUM_LEVEL, MIN_HISTORY_LEVEL, MIN_SOFT_RULE_LEVEL = 3, 4, 5

# With `max_spare_minutes`, proofs take several times as long for the 8-hour pattern as for the mixed one.
LEVELS = {
    1: LevelSettings(6, 7, 0, 0, 0.2, 0, 0, 0.85, "12-hour", demand_rise=0, lost_qualification=0),
    2: LevelSettings(8, 7, 2, 0, 0.1, 0, 0, 0.85, "12-hour", demand_rise=0, lost_qualification=0),
    3: LevelSettings(8, 10, 3, 1, 0.1, 0, 0, 0.9, demand_rise=0, lost_qualification=0),
    4: LevelSettings(10, 12, 4, 1, 0.2, 0.1, 0.1),
    5: LevelSettings(10, 14, 7, 1, 0.3, 0.2, 0.2),
    6: LevelSettings(12, 14, 9, 2, 0.3, 0.2, 0.2),
    7: LevelSettings(14, 17, 13, 2, 0.4, 0.3, 0.3),
    8: LevelSettings(
        16, 21, 22, 2, 0.6, 0.4, 0.3, shift_pattern="mixed", max_spare_minutes=450, short_notice_percent=15
    ),
    9: LevelSettings(
        20, 21, 34, 2, 0.75, 0.55, 0.3, shift_pattern="mixed", max_spare_minutes=360, short_notice_percent=15
    ),
    10: LevelSettings(
        22, 28, 50, 2, 0.85, 0.7, 0.3, shift_pattern="mixed", max_spare_minutes=270, short_notice_percent=15
    ),
}
