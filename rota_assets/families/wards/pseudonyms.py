"""Remove the names and free text from an author's ward, so that tasks derived from it can be shared."""

from collections.abc import Collection, Iterable
from itertools import count

from msgspec.structs import replace

from ...core.canonical import encode_canonical_json, hash_content
from ...parsing.names import normalize_case
from ...world.roster import Roster
from ...world.task import Task


def pseudonymize_ward(ward: Task, salt: str) -> Task:
    """Return the repair task `ward` with numbered staff and agencies, and without its id, notes and rule names.

    The numbers follow a hash of `salt` and the whole original, and every list of people is sorted by them. So their
    order reveals neither the alphabetical order nor the file's, even with a public salt.
    """
    repair, secret = ward.require_repair(), hash_content([salt, ward])
    staff_ids = [person.id for person in ward.staff]
    original_ids = {normalize_case(name) for name in (*staff_ids, *ward.agencies)}
    new_ids = _number_ids(staff_ids, "staff", secret, original_ids)
    new_ids |= _number_ids(ward.agencies, "agency", secret, original_ids)

    def rename_all(ids: Iterable[str]) -> list[str]:
        return sorted(new_ids[name] for name in ids)

    def rename_roster(roster: Roster) -> Roster:
        return {date: {shift: rename_all(ids) for shift, ids in sorted(day.items())} for date, day in roster.items()}

    staff = [replace(person, id=new_ids[person.id], notes="") for person in ward.staff]
    agencies = [replace(agency, id=new_ids[agency.id]) for agency in repair.agency]
    rules = [replace(rule, name=None, staff=rule.staff and tuple(rename_all(rule.staff))) for rule in ward.rules]
    wishes = [replace(wish, staff=new_ids[wish.staff]) for wish in ward.wishes]
    return replace(
        ward,
        id="ward",
        notes="",
        staff=tuple(sorted(staff, key=lambda person: person.id)),
        rules=tuple(sorted(rules, key=lambda rule: rule.staff or ())),
        wishes=tuple(sorted(wishes, key=encode_canonical_json)),
        history=rename_roster(ward.history),
        repair=replace(
            repair,
            published=rename_roster(repair.published),
            agency=tuple(sorted(agencies, key=lambda agency: agency.id)),
        ),
    )


def _number_ids(ids: Collection[str], noun: str, secret: str, original_ids: set[str]) -> dict[str, str]:
    """Map `ids` to `noun` and a number, with as many leading zeros as avoid all of `original_ids`."""
    ordered_ids = sorted(ids, key=lambda name: hash_content([secret, name]))
    mappings = (
        {name: f"{noun}-{number:0{width}}" for number, name in enumerate(ordered_ids, 1)}
        for width in count(len(str(len(ids))))
    )
    return next(mapping for mapping in mappings if original_ids.isdisjoint(mapping.values()))
