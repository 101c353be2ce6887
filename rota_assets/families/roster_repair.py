"""The `roster-repair` family: a ward's published roster, the disruptions since, and the available agencies."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from msgspec import Meta

from ..core.limits import MAX_STAFF
from ..parsing.names import normalize_key
from ..world.task import Task
from .draws import Draws
from .family import Family
from .levels.generation import generate_level_task
from .levels.knobs import LevelKnobs
from .rule_packs import RULE_PACKS, PackName
from .wards.scenario import DisruptionKnobs, disrupt_ward
from .wards.shift_patterns import PATTERN_NAMES
from .wards.ward import generate_ward


class WardKnobs(DisruptionKnobs, frozen=True, kw_only=True):
    """The `[generator]` table of a `roster-repair` spec whose wards are generated."""

    staff: Annotated[int, Meta(ge=6, le=MAX_STAFF)]
    days: Annotated[int, Meta(ge=5, le=366)]
    tightness: Annotated[float, Meta(ge=0.5, le=1)] = 0.95  # the share of the staff's hours that the demand requires
    shift_pattern: Literal["any", "8-hour", "12-hour", "mixed"] = "any"
    rule_pack: PackName = "eu"


class _RepairFamily(Family[Any]):
    """A table with `level` has knobs of its own, whose defaults depend on each task's level."""

    def parse_knobs(self, table: Mapping[str, Any]) -> Any:
        keys = {normalize_key(key) for key in table}
        if "level" not in keys:
            return super().parse_knobs(table)
        presets = self.presets if "preset" in keys else {}  # the default preset would override every level's size
        return Family(self.name, self.version, LevelKnobs, generate_level_task, presets).parse_knobs(table)


def _generate_task(knobs: WardKnobs | LevelKnobs, draws: Draws) -> Task:
    if isinstance(knobs, LevelKnobs):
        return generate_level_task(knobs, draws)
    pattern_name = draws.choice(PATTERN_NAMES) if knobs.shift_pattern == "any" else knobs.shift_pattern
    ward = generate_ward(knobs.staff, knobs.days, knobs.tightness, pattern_name, RULE_PACKS[knobs.rule_pack], draws)
    return disrupt_ward(ward, draws.integer(knobs.days // 7, 2 * knobs.days // 5), knobs, draws)


def _describe_tasks(knobs: WardKnobs | LevelKnobs) -> str:
    if isinstance(knobs, LevelKnobs):
        return knobs.describe_tasks()
    return (
        f"Generated hospital wards with {knobs.staff} staff, whose published roster for {knobs.days} days must be "
        f"repaired after sickness and other disruptions. {knobs.short_handed:.0%} of them can't be fully staffed. "
        f"{RULE_PACKS[knobs.rule_pack].describe_ward_rules()}"
    )


ROSTER_REPAIR: Family[Any] = _RepairFamily(
    name="roster-repair",
    version="3",
    knob_type=WardKnobs,
    generate=_generate_task,
    describe=_describe_tasks,
    presets={
        # So small a ward depends on agencies, so their absence would reveal that a task is short-handed.
        "easy": {"staff": 8, "days": 7, "tightness": 0.9, "no_agency": 0},
        "medium": {"staff": 24, "days": 28},
        "hard": {"staff": 60, "days": 28},
    },
)
