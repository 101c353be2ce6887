"""Generate the task of one seed at its level."""

from msgspec.structs import replace

from ...world.task import Task
from ..draws import Draws
from ..rule_packs import RULE_PACKS, RulePack
from ..wards.incident import Incident
from ..wards.shift_patterns import PATTERN_NAMES
from ..wards.ward import construct_ward
from . import disruptions
from .bottleneck import Bottleneck, Cause, add_bottleneck, finish_bottleneck
from .knobs import LevelKnobs
from .planted_repair import PlantedRepair
from .settings import LevelSettings
from .terms import restrict_features, set_prices, tighten_limits

_STAFF_CAUSES: tuple[Cause, ...] = ("rest", "hours", "leave")
# A higher agency limit removes every shortage but that of specialists, so half are of that kind if there is an agency.
_AGENCY_CAUSES: tuple[Cause, ...] = (*_STAFF_CAUSES, "agency", "skills", "skills", "skills", "skills")
_SECOND_BOTTLENECK_SHARE = 0.5  # of the tasks that lack specialists, and would otherwise rarely need their agency
_CURRENT_DAYS = (2, 3, 4)  # late enough in the week for started shifts to use up a limit
_MAX_WARD_ATTEMPTS = 12


def generate_level_task(knobs: LevelKnobs, draws: Draws) -> Task:
    """Return the task that `knobs` and `draws` determine."""
    levels = knobs.list_levels()
    settings = knobs.resolve_settings(level := draws.cycle(levels))
    short_handed = draws.evenly(knobs.short_handed, len(levels))
    # Level 1 has only one gap. If it is a bottleneck that can be filled, every repair costs the same.
    has_bottleneck = short_handed or settings.gap_count > 0
    repair, bottleneck = _create_repair(settings, RULE_PACKS[knobs.rule_pack], draws, has_bottleneck=has_bottleneck)
    _add_disruptions(repair, settings, draws)
    if bottleneck:
        finish_bottleneck(repair, bottleneck, draws, short_handed=short_handed)
    # By then the current day's day shifts have started, and its night has not.
    task = repair.incident.build_task(f"{draws.integer(16, 18)}:{draws.integer(0, 45, 15):02}")
    return restrict_features(set_prices(tighten_limits(task, repair, settings, draws), settings, draws), level)


def _create_repair(
    settings: LevelSettings, pack: RulePack, draws: Draws, *, has_bottleneck: bool
) -> tuple[PlantedRepair, Bottleneck | None]:
    """Generate wards until one suits the drawn cause. The last ones may have another cause, or no bottleneck."""
    has_agency = not draws.chance(settings.no_agency)
    # The other causes need two gaps, one of them for the agency, which is too many for the levels without chains.
    causes = ("skills",) if not settings.chain_length else _AGENCY_CAUSES if has_agency else _STAFF_CAUSES
    for cause in [draws.choice(causes)] * _MAX_WARD_ATTEMPTS + draws.shuffled(("leave", "agency")):
        pattern_name = draws.choice(PATTERN_NAMES) if settings.shift_pattern == "any" else settings.shift_pattern
        ward, schedules = construct_ward(settings.staff, settings.days, settings.tightness, pattern_name, pack, draws)
        agencies = ward.require_repair().agency
        # With few gaps, the quick fix differs from the reference only if the agency can fill them, as its seniors can.
        agency = replace(draws.choice(agencies) if settings.chain_length else agencies[-1], per_day=1)
        for current_day in draws.shuffled(day for day in _CURRENT_DAYS if day < settings.days - 2):
            incident = Incident(ward, current_day)
            incident.agencies = (agency,) if has_agency else ()
            repair = PlantedRepair(incident, schedules, draws)
            if not has_bottleneck:
                return repair, None
            if bottleneck := add_bottleneck(repair, cause, draws):
                if cause == "skills" and settings.chain_length > 1 and draws.chance(_SECOND_BOTTLENECK_SHARE):
                    add_bottleneck(repair, "agency", draws)
                return repair, bottleneck
    return repair, None


def _add_disruptions(repair: PlantedRepair, settings: LevelSettings, draws: Draws) -> None:
    """Disrupt `repair` until it has the gaps of `settings` and one more, or else its share of sick people."""
    if draws.chance(settings.lost_qualification):
        disruptions.remove_night_skill(repair, settings.chain_length, draws)
    if draws.chance(settings.demand_rise):
        disruptions.increase_demand(repair, settings.chain_length, draws)
    gap_count, person_count = settings.gap_count + 1 - len(repair.gaps), 2 * settings.staff
    if settings.sickness is not None:
        gap_count = settings.staff * settings.days
        person_count = max(1, draws.rounded(settings.sickness * settings.staff))
    disruptions.add_sickness(repair, gap_count, person_count, settings.chain_length, draws)
    if draws.chance(settings.declines):
        disruptions.add_declines(repair, settings.decline_share, draws)
