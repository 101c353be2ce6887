"""Combine the disruptions of one task, for a generated ward and for an author's own."""

from typing import Annotated

from msgspec import Meta

from ...world.task import Task
from ...world.units import Share
from ..draws import Draws
from ..family import Knobs
from . import disruptions, shortage
from .incident import Incident


class DisruptionKnobs(Knobs, frozen=True, kw_only=True):
    """The knobs that apply to any ward."""

    sickness: Annotated[float, Meta(ge=0, le=0.5)] = 0.1  # the share of staff who are sick; at least one person is
    # Each of these five is the share of tasks to which it applies.
    demand_rise: Share = 0.35
    lost_qualification: Share = 0.25
    declines: Share = 0.3
    no_agency: Share = 0.15
    short_handed: Share = 0.15  # no roster can meet the whole demand

    def short_handed_share(self) -> float:
        return self.short_handed


def disrupt_ward(ward: Task, current_day: int, knobs: DisruptionKnobs, draws: Draws) -> Task:
    """Return `ward` on the day with the index `current_day`, after the disruptions of `knobs`, taken from `draws`.

    The result needs a repair if the published roster has an assignment after that day.
    """
    incident = Incident(ward, current_day)
    scarce_skill = shortage.find_scarce_skill(incident)
    disruptions.add_sickness(incident, max(1, draws.rounded(knobs.sickness * len(ward.staff))), scarce_skill, draws)
    if draws.chance(knobs.demand_rise):
        disruptions.increase_demand(incident, draws)
    if draws.chance(knobs.lost_qualification):
        disruptions.remove_skill(incident, scarce_skill, draws)
    if draws.chance(knobs.no_agency):
        incident.agencies = ()
    if scarce_skill:
        shortage.add_shortage(incident, scarce_skill, draws, short_handed=draws.evenly(knobs.short_handed))
    if draws.chance(knobs.declines):
        disruptions.add_declines(incident, scarce_skill, draws)
    return incident.build_task(f"{draws.integer(5, 20):02}:{draws.integer(0, 45, 15):02}")
