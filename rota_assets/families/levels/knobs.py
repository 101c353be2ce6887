"""The `[generator]` table of a `roster-repair` spec that has a `level`."""

from typing import Annotated, Literal

from msgspec import Meta

from ...core.limits import MAX_STAFF
from ...world.units import Level, Share
from ..family import Knobs, SeedMeasures
from ..rule_packs import MAX_WEEK_MINUTES, RULE_PACKS, PackName
from .selection import matches_level
from .settings import LEVELS, MIN_HISTORY_LEVEL, LevelSettings


class LevelKnobs(Knobs, frozen=True, kw_only=True, omit_defaults=True):
    """A knob that is None has the value of each task's level."""

    level: Level | Annotated[tuple[Level, ...], Meta(min_length=1)]
    staff: Annotated[int, Meta(ge=6, le=MAX_STAFF)] | None = None  # type: ignore[assignment]
    days: Annotated[int, Meta(ge=5, le=366)] | None = None  # type: ignore[assignment]
    tightness: Annotated[float, Meta(ge=0.5, le=1)] | None = None
    shift_pattern: Literal["any", "8-hour", "12-hour", "mixed"] | None = None
    sickness: Annotated[float, Meta(ge=0, le=0.5)] | None = None
    demand_rise: Share | None = None
    lost_qualification: Share | None = None
    declines: Share | None = None
    no_agency: Share | None = None
    short_handed: Share = 0.25
    rule_pack: PackName = "eu"

    def short_handed_share(self) -> float:
        return self.short_handed

    def list_levels(self) -> tuple[int, ...]:
        return (self.level,) if isinstance(self.level, int) else tuple(sorted(set(self.level)))

    def accepts_seed(self, measures: SeedMeasures) -> bool:
        assert measures.level is not None, "every task of these knobs has a level"
        has_own_gaps = self.sickness is None and not (
            self.staff or self.days or self.demand_rise or self.lost_qualification
        )
        return matches_level(measures, measures.level, limits_changes=has_own_gaps)

    def resolve_settings(self, level: int) -> LevelSettings:
        """Return the settings of `level`, with the knobs that override them."""
        values = {name: getattr(self, name, None) for name in LevelSettings._fields}
        return LEVELS[level]._replace(**{name: value for name, value in values.items() if value is not None})

    def describe_tasks(self) -> str:
        """Return the version card's description of the tasks."""
        levels = self.list_levels()
        settings = [self.resolve_settings(level) for level in levels]
        staff_range = _format_range([each.staff for each in settings])
        day_range = _format_range([each.days for each in settings])
        weekly_cap = (
            f" Below level {MIN_HISTORY_LEVEL} a task has no history, so {MAX_WEEK_MINUTES // 60} h cap each calendar "
            "week instead of the average."
        )
        return (
            f"Generated hospital wards of level {', '.join(map(str, levels))}, with {staff_range} staff, whose "
            f"published roster for {day_range} days must be repaired after sickness and other disruptions. "
            f"{self.short_handed:.0%} of them can't be fully staffed. Seeds are selected by what scripted policies "
            f"achieve on them. {RULE_PACKS[self.rule_pack].describe_ward_rules()}"
            f"{weekly_cap if levels[0] < MIN_HISTORY_LEVEL else ''}"
        )


def _format_range(values: list[int]) -> str:
    return " to ".join(map(str, sorted({min(values), max(values)})))
