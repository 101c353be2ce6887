"""An environment's spec: `environments/NAME.toml`."""

import re
import secrets
import tomllib
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct, field
from msgspec.structs import replace

from ..core.errors import InputError, quote_value
from ..core.limits import MAX_SPEC_BYTES, MAX_TASKS
from ..families.base_ward import parse_base_knobs
from ..families.family import Family
from ..families.registry import FILES_FAMILY, load_family
from ..families.roster_repair import ROSTER_REPAIR
from ..parsing.conversion import convert_input, find_duplicate
from ..parsing.files import prefix_errors, read_text
from ..parsing.names import NameIndex, normalize_key
from ..world.play import PlaySettings
from ..world.score import Scoring
from ..world.units import Share
from ..world.zones import normalize_zone_name

type _Patterns = Annotated[list[str], Meta(min_length=1)]


class SolverSettings(Struct, frozen=True):
    """The `[solver]` table."""

    max_deterministic_time: Annotated[float, Meta(gt=0, le=10**6)] = 10.0


class Thresholds(Struct, frozen=True):
    """The `[checks]` table."""

    min_proven_share: Share = 0.95
    max_gap: Share = 0.02
    max_unsolved_share: Share = 0.05  # INFEASIBLE and UNKNOWN seeds; one is always allowed


class Automation(Struct, frozen=True):
    """The `[automation]` table."""

    on_change: Literal["rebuild", "mark"] = "rebuild"
    rebuild_cron: str = "0 2 * * *"
    audit_cron: str = "0 4 * * 0"
    timezone: str = "UTC"


class FileSettings(Struct, frozen=True):
    """The `[generator]` table of the files family."""

    paths: _Patterns | Annotated[dict[str, _Patterns], Meta(min_length=1)]  # those of `test`, or those of each split


class Spec(Struct, frozen=True):
    """The content of a spec file."""

    family: str
    salt: str = ""  # `read_spec` requires the key of a generating family
    splits: dict[str, Annotated[int, Meta(ge=0, le=MAX_TASKS)]] = field(default_factory=dict)
    generator: dict[str, Any] = field(default_factory=dict)
    overrides: dict[str, dict[str, Any]] = field(default_factory=dict)  # knobs that replace those, by split
    solver: SolverSettings = SolverSettings()
    scoring: Scoring = Scoring()
    play: PlaySettings = PlaySettings()
    checks: Thresholds = Thresholds()
    automation: Automation = Automation()

    def get_generator(self, split: str) -> dict[str, Any]:
        """Return the knobs of `split`. `read_spec` has completed each table of `overrides`."""
        return self.overrides.get(split, self.generator)


def read_spec(path: Path) -> Spec:
    """Read the spec at `path`, with its preset expanded and its splits in order of selection."""
    with prefix_errors(path):
        fields = tomllib.loads(read_text(path, MAX_SPEC_BYTES))
        spec = convert_input(fields, Spec)
        with prefix_errors("automation.timezone"):
            automation = replace(spec.automation, timezone=normalize_zone_name(spec.automation.timezone))
        if normalize_key(spec.family) == FILES_FAMILY:
            if spec.splits:
                raise InputError(
                    "splits: the files family takes its splits from `generator.paths`, such as "
                    'paths = { train = ["train/*.json"], test = ["test/*.json"] }; remove this table'
                )
            if spec.overrides:
                raise InputError("overrides: the files family has no knobs; remove this table")
            paths = convert_input(spec.generator, FileSettings, "generator").paths
            generator = {"paths": _order_splits(paths, "generator.paths") if isinstance(paths, dict) else paths}
            return replace(spec, family=FILES_FAMILY, generator=generator, automation=automation)
        family = load_family(spec.family)
        settings, splits = _complete_knobs(family, spec.generator), _order_splits(spec.splits, "splits")
        overrides = _complete_overrides(family, spec)
        if "salt" not in map(normalize_key, fields):
            raise InputError(
                "salt: missing, so anyone could regenerate the test split. Add this line at the top of the file:\n"
                f'  {_suggest_salt(path)}\nor, for tasks that are meant to be public, add salt = ""'
            )
        return replace(
            spec, family=family.name, splits=splits, generator=settings, overrides=overrides, automation=automation
        )


def _complete_knobs(family: Family[Any], table: dict[str, Any]) -> dict[str, Any]:
    knobs: dict[str, Any] = msgspec.to_builtins(parse_base_knobs(family.name, table) or family.parse_knobs(table))
    return knobs


def _complete_overrides(family: Family[Any], spec: Spec) -> dict[str, dict[str, Any]]:
    """Return all knobs of each split that has overrides: its own, then those of `generator`, then the preset's."""
    split_names, overrides = NameIndex("split", spec.splits), {}
    for name, table in spec.overrides.items():
        split = split_names.require_name(name, "overrides").lower()
        if split in overrides:
            raise InputError(f"overrides: {quote_value(split)} is defined twice")
        keys = set(map(normalize_key, table))
        if family.name == ROSTER_REPAIR.name and not keys.isdisjoint(("base", "keepnames")):
            raise InputError(f"overrides.{name}: `base` and `keep_names` apply to all splits; set them in [generator]")
        inherited = {key: value for key, value in spec.generator.items() if normalize_key(key) not in keys}
        with prefix_errors(f"overrides.{name}"):
            overrides[split] = _complete_knobs(family, inherited | table)
    return overrides


def generate_salt_line() -> str:
    """Return a spec's `salt` line, with a new random value."""
    return f'salt = "{secrets.token_hex(16)}"'


@cache
def _suggest_salt(path: Path) -> str:
    """Constant within a process, because the sensor treats a changed error message as a changed spec."""
    return generate_salt_line()


def _order_splits[T](splits: dict[str, T], location: str) -> dict[str, T]:
    """Put `test` first and `train` last. The earlier split keeps a duplicate, so growing `train` changes no other."""
    for name in splits:
        if not re.fullmatch(r"[A-Za-z0-9_-]{1,40}", name):
            raise InputError(
                f"{location}: {quote_value(name)} must be up to 40 letters, digits, hyphens and underscores"
            )
    if duplicate := find_duplicate([name.lower() for name in splits]):
        raise InputError(f"{location}: {quote_value(duplicate)} is defined twice")
    used_splits = {name.lower(): value for name, value in splits.items() if value}
    if not used_splits:
        raise InputError("splits: no tasks are requested; add a [splits] table, such as train = 1000 and test = 200")
    return dict(sorted(used_splits.items(), key=lambda item: (item[0] != "test", item[0] == "train", item[0])))
