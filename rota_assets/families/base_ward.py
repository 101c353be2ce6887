"""The `roster-repair` family on a base: an author's own ward, to which each seed applies other disruptions."""

import dataclasses
from collections.abc import Mapping
from functools import partial
from typing import Annotated, Any

from msgspec import Meta

from ..core.errors import InputError
from ..core.limits import MAX_DAYS, MAX_STAFF
from ..parsing.conversion import convert_input
from ..parsing.names import normalize_key
from ..world.task import Task
from .draws import Draws
from .family import Family
from .roster_repair import ROSTER_REPAIR, WardKnobs
from .wards.pseudonyms import pseudonymize_ward
from .wards.scenario import DisruptionKnobs, disrupt_ward


class BaseWardKnobs(DisruptionKnobs, frozen=True, kw_only=True):
    """The `[generator]` table of a `roster-repair` spec with a base. A spec can't set `staff` or `days`."""

    staff: Annotated[int, Meta(ge=1, le=MAX_STAFF)] = 1
    days: Annotated[int, Meta(ge=1, le=MAX_DAYS)] = 1
    base: Annotated[str, Meta(min_length=1)]  # the task file's path, relative to the project
    keep_names: bool = False


_SHARED_KNOBS = [name for name in DisruptionKnobs.__struct_fields__ if name not in ("staff", "days")]
_GENERATION_KEYS = {
    normalize_key(name) for name in ("preset", "level", *WardKnobs.__struct_fields__) if name not in _SHARED_KNOBS
}


def parse_base_knobs(family_name: str, table: Mapping[str, Any]) -> BaseWardKnobs | None:
    """Validate `table`, the `[generator]` of a spec of `family_name`, if it names a base. Otherwise return None."""
    keys = {normalize_key(key): key for key in table}
    if family_name != ROSTER_REPAIR.name:
        return None
    if "base" not in keys:
        if key := keys.get(normalize_key("keep_names")):
            raise InputError(f"generator.{key}: requires `base`, the ward whose names it keeps")
        return None
    if refused := [key for normalized, key in keys.items() if normalized in _GENERATION_KEYS]:
        raise InputError(
            f"generator.{refused[0]}: not allowed with `base`, which supplies the staff, shifts, horizon and rules; "
            f"the knobs for a base are keep_names, {', '.join(_SHARED_KNOBS)}"
        )
    return convert_input(dict(table), BaseWardKnobs, "generator")


def prepare_base(ward: Task, knobs: BaseWardKnobs, salt: str) -> Task:
    """Return `ward` as tasks may show it under `knobs` and `salt`. Raise `InputError` if it can't be disrupted."""
    if ward.repair is None:
        raise InputError("a base must be a repair task, but this has no `repair` with a published roster")
    if _find_last_assigned_day(ward) is None:
        raise InputError("repair.published: nobody is assigned to any shift, so there is nothing to disrupt")
    return ward if knobs.keep_names else pseudonymize_ward(ward, salt)


def create_base_family(ward: Task) -> Family[Any]:
    """Return the family whose tasks are disruptions of `ward`, a result of `prepare_base`."""
    family: Family[Any] = ROSTER_REPAIR
    return dataclasses.replace(
        family, knob_type=BaseWardKnobs, generate=partial(_generate_task, ward), describe=_describe_tasks, presets={}
    )


def _find_last_assigned_day(ward: Task) -> int | None:
    published = ward.require_repair().published
    return max((day for day, date in enumerate(ward.dates) if any(published[date.isoformat()].values())), default=None)


def _generate_task(ward: Task, knobs: BaseWardKnobs, draws: Draws) -> Task:
    # An assignment must remain after the current day, which may therefore be the day before the horizon.
    latest_day = min(2 * ward.days // 3, (_find_last_assigned_day(ward) or 0) - 1)
    return disrupt_ward(ward, draws.integer(min(0, latest_day), latest_day), knobs, draws)


def _describe_tasks(knobs: BaseWardKnobs) -> str:
    names = "Names and notes are the author's." if knobs.keep_names else "Names are replaced, and notes are removed."
    return (
        f"One ward of the author's own, with {knobs.staff} staff, whose published roster for {knobs.days} days must be "
        f"repaired after generated sickness and other disruptions. {names} The rules are the author's. As far as the "
        f"ward allows, {knobs.short_handed:.0%} of the tasks can't be fully staffed, and the baseline costs more than "
        "the reference. All splits share the ward, so a score on one says little about other wards."
    )
