"""Find the stored settings that differ between two versions, and decide whether they can change a score."""

from enum import Enum
from typing import NamedTuple

import msgspec

from ..interaction.drift import find_score_drift, has_prompt_drift
from ..interaction.tools import describe_tools
from ..interaction.views import COST_ITEM_KEY
from ..store.version import Version
from .card import flatten_settings

# These are compared separately, or affect scores only through the tasks and reference values. Every other stored
# setting counts as able to change a score, including one that a later release adds.
_TASK_FIELDS = {
    "family",
    "generator_version",
    "model_version",
    "solver",
    "splits",
    "shards",
    "chunks",
    "levels",
    "probe_scores",
}
_PROMPT_FIELDS = {"wording", "tool_schemas", "prompt_hashes", "probe_hash"}


class Impact(Enum):
    """What a changed setting affects, in order of precedence. Each value describes it to the user."""

    SCORING = "the scoring settings differ ({names}), so an episode may get another total or reward. {rescore}"
    VERIFIER = "the verifier changed ({names}), so an episode may get another total or reward. {rescore}"
    UNKNOWN = "stored settings differ ({names}), so an episode may get another total or reward. {rescore}"
    PLAY = (
        "agents get other prompts, tools or step limits, or their replies are parsed differently ({names}), so the "
        "same replies may get two scores. Run all models on one of the two."
    )
    PROMPTS = "agents get other prompts or tool descriptions, so models may play differently."


_IMPACT_BY_SECTION = {"scoring": Impact.SCORING, "verifier_version": Impact.VERIFIER, "play": Impact.PLAY}


class SettingChange(NamedTuple):
    """A setting's dotted name, its impact, and its two values, which are None for probes and prompts."""

    name: str
    impact: Impact
    values: tuple[str, str] | None = None


def find_setting_changes(first: Version, second: Version) -> list[SettingChange]:
    """Return the settings that differ between the versions `first` and `second`, which may be in different formats."""
    changes = [
        SettingChange(name, _IMPACT_BY_SECTION.get(name.partition(".")[0], Impact.UNKNOWN), values)
        for name, values in diff_values(_flatten_identity(first), _flatten_identity(second)).items()
    ]
    # Versions store different probes. If this verifier reproduces both sets, it scores both versions as they were.
    if first.identity.probe_scores != second.identity.probe_scores and any(map(find_score_drift, (first, second))):
        changes.append(SettingChange("probe_scores", Impact.VERIFIER))
    if _has_prompt_changes(first, second):
        changes.append(SettingChange("play.wording", Impact.PROMPTS))
    return changes


def describe_incompatibility(changes: list[SettingChange]) -> str | None:
    """Explain why `changes` make scores on the same task incomparable. Return None if they don't."""
    impacts = {change.impact for change in changes}
    names = ", ".join(change.name for change in changes if change.impact is not Impact.PROMPTS)
    templates = (impact.value for impact in Impact if impact in impacts)
    return next((text.format(names=names, rescore="Score all episodes on one of the two.") for text in templates), None)


def diff_values(first: dict[str, str], second: dict[str, str]) -> dict[str, tuple[str, str]]:
    """Return both values of each key that differs between `first` and `second`."""
    keys = (key for key in first | second if first.get(key) != second.get(key))
    return {key: (first.get(key, "–"), second.get(key, "–")) for key in keys}


def _flatten_identity(version: Version) -> dict[str, str]:
    """The stored identity supplies fields that this release lacks, and the decoded one the defaults."""
    identity = {key: value for key, value in version.manifest.identity.items() if key not in _TASK_FIELDS}
    play = identity["play"] | msgspec.structs.asdict(version.identity.play)
    identity["play"] = {key: value for key, value in play.items() if key not in _PROMPT_FIELDS}
    identity["scoring"] = identity["scoring"] | msgspec.to_builtins(version.identity.scoring)
    return flatten_settings(identity)


def _has_prompt_changes(first: Version, second: Version) -> bool:
    """A shared task reads only wording that both versions store, unless just one of them itemises the cost."""
    old, new = first.identity.play, second.identity.play
    if (COST_ITEM_KEY in old.wording) != (COST_ITEM_KEY in new.wording):
        return True
    if any(new.wording.get(key, text) != text for key, text in old.wording.items()):
        return True
    has_hash_changes = (old.prompt_hashes, old.probe_hash) != (new.prompt_hashes, new.probe_hash)
    has_layout_changes = has_hash_changes and any(map(has_prompt_drift, (first, second)))
    return has_layout_changes or describe_tools(old) != describe_tools(new)
