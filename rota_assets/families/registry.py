"""Look up a generating family by name, among the built-in ones and the entry points of installed packages."""

from importlib.metadata import EntryPoint, entry_points
from typing import Any

from ..core.errors import InputError, describe_unknown
from ..parsing.names import normalize_key
from .family import Family

FILES_FAMILY = "files"  # reads task files, and so has no `Family`
ENTRY_POINT_GROUP = "rota_assets.families"

# Importing these would put each family's code into the other's fingerprint.
_BUILT_IN = (
    EntryPoint("weekly-rota", "rota_assets.families.weekly_rota:WEEKLY_ROTA", ENTRY_POINT_GROUP),
    EntryPoint("roster-repair", "rota_assets.families.roster_repair:ROSTER_REPAIR", ENTRY_POINT_GROUP),
)


def find_entry_point(name: str) -> EntryPoint:
    """Return the entry point of the family `name`. A built-in name avoids the scan of installed packages."""
    key = normalize_key(name)
    entries = [entry for entry in _BUILT_IN if normalize_key(entry.name) == key]
    entries = entries or [*_BUILT_IN, *entry_points(group=ENTRY_POINT_GROUP)]
    for entry in entries:
        if normalize_key(entry.name) == key:
            return entry
    raise InputError(f"family: {describe_unknown('family', name, [*(entry.name for entry in entries), FILES_FAMILY])}")


def load_family(name: str) -> Family[Any]:
    """Import the family `name`. Any failure is an InputError, so that specs of other families remain usable."""
    entry = find_entry_point(name)
    try:
        family = entry.load()
    except Exception as error:
        raise InputError(f"family: {entry.value} does not load: {type(error).__name__}: {error}") from error
    if not isinstance(family, Family) or family.name != entry.name:
        raise InputError(f"family: {entry.value} is not a Family with the name {entry.name!r}")
    return family
