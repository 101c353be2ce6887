"""The interface of a generating family: its settings, its declared version and its generator function."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from ..core.limits import MAX_STAFF
from ..parsing.conversion import convert_input
from ..parsing.names import NameIndex, normalize_key
from ..parsing.task_file import validate_task
from ..world.roster import Measures
from ..world.task import Task, decode_task
from .draws import Draws


class SeedMeasures(Struct, frozen=True, kw_only=True):
    """What a build measures on one seed's task. No value depends on which of several tied optima the solver found.

    Parameters
    ----------
    level
        The task's `level`.
    reference
        The reference's `open`, `cost` and `changes`.
    direct_cost, baseline_cost
        The costs of the direct fix and of the baseline, or None if the task has no such roster.
    policies
        The measures of the rosters of "greedy" and "local_search". A roster that fails a gate has None.
    """

    level: int | None
    reference: Measures
    direct_cost: int | None
    baseline_cost: int | None
    policies: Mapping[str, Measures | None]


class Knobs(Struct, frozen=True, kw_only=True):
    """The base class of a family's settings, which a spec gives in its `[generator]` table.

    Subclass it with `frozen=True, kw_only=True`, and add a field for each setting. A `msgspec.Meta` annotation sets the
    field's range, which is enforced when the spec is read.

    Parameters
    ----------
    staff
        The number of staff members in each task, from 2 to 1,000.
    days
        The length of each task's horizon, from 1 to 366.
    """

    staff: Annotated[int, Meta(ge=2, le=MAX_STAFF)]
    days: Annotated[int, Meta(ge=1, le=366)]

    def short_handed_share(self) -> float | None:
        """Return the share of delivered tasks that must be impossible to staff fully.

        A family of repairs may override this. The build then delivers that share in each split, so the generator should
        produce such a task whenever `Draws.evenly` is true for the same share.

        Returns
        -------
        float or None
            The share, from 0 to 1. The default, None, requires no particular share.
        """
        return None

    def list_levels(self) -> tuple[int, ...]:
        """Return the levels that each split mixes evenly.

        A family with levels overrides this, and gives each task the `level` that `Draws.cycle` selects from them.

        Returns
        -------
        tuple[int, ...]
            Distinct levels from 1 to 10. The default is none.
        """
        return ()

    def selects_seeds(self) -> bool:
        """Return whether the build runs the scripted policies on each seed, and calls `accepts_seed`.

        Returns
        -------
        bool
            The default is True if there are levels.
        """
        return bool(self.list_levels())

    def accepts_seed(self, measures: SeedMeasures) -> bool:
        """Return whether a solved task has the intended difficulty. The build drops the seed otherwise.

        Parameters
        ----------
        measures
            What the solver and the scripted policies achieve on the task.

        Returns
        -------
        bool
            The default is True for every task.
        """
        return True


@dataclass(frozen=True)
class Family[K: Knobs]:
    """A task generator. A package registers one as an entry point in the group `rota_assets.families`.

    Parameters
    ----------
    name
        The value of `family` in a spec. It must equal the entry point's name. It also seeds the random stream, so
        renaming a family changes all its tasks.
    version
        The declared version. Change it whenever a seed's task changes.
    knob_type
        The family's subclass of `Knobs`.
    generate
        A function from the knobs and one seed's `Draws` to a solvable task. The task's `id` is replaced.
    presets
        Named sets of knob values, of which a spec selects one with `preset`. The default is "medium", if it exists.
    describe
        A function from the knobs to a few sentences for the version card.
    """

    name: str
    version: str
    knob_type: type[K]
    generate: Callable[[K, Draws], Task]
    presets: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    describe: Callable[[K], str] = lambda knobs: ""

    def parse_knobs(self, table: Mapping[str, Any]) -> K:
        """Validate a spec's `[generator]` table, and complete it from its preset.

        Parameters
        ----------
        table
            An optional `preset`, and knob values that override it. Letter case, spaces, hyphens and underscores are
            ignored in keys and in the preset's name.

        Returns
        -------
        Knobs
            An instance of `knob_type`.

        Raises
        ------
        InputError
            If the preset or a key is unknown, or a value is missing or out of range.
        """
        preset_names = NameIndex("preset", self.presets, normalize_key)
        requested = next((str(value) for key, value in table.items() if normalize_key(key) == "preset"), None)
        name = (
            preset_names.find_name("medium")
            if requested is None
            else preset_names.require_name(requested, "generator.preset")
        )
        preset = {} if name is None else self.presets[name]
        overrides = {key: value for key, value in table.items() if normalize_key(key) != "preset"}
        defaults = {key: preset[key] for key in preset if normalize_key(key) not in map(normalize_key, overrides)}
        return convert_input(defaults | overrides, self.knob_type, "generator")

    def generate_task(self, knobs: K, split: str, seed: int, salt: str = "") -> Task:
        """Generate and validate the task of one seed, as a build does.

        Parameters
        ----------
        knobs
            The settings, as `parse_knobs` returns them.
        split
            The split's name, such as "train".
        seed
            The seed's index within the split.
        salt
            The spec's `salt`.

        Returns
        -------
        Task
            The task. Its `id` is the family's name and a hash of its content.
        """
        generated = self.generate(knobs, Draws(self.name, split, seed, salt))
        decoded = decode_task(msgspec.json.encode(generated))  # only decoding checks types and ranges
        # If `generate` used `replace` on the history, the horizon or the time zone, `utc_offsets` is outdated.
        task = validate_task(msgspec.structs.replace(decoded, utc_offsets=()))
        return msgspec.structs.replace(task, id=f"{self.name}-{task.compute_content_hash()[:16]}")
