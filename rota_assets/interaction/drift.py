"""Check that this release scores a stored version, and lays out its prompts, as the release that froze it did."""

import msgspec

from ..store.format import CONFORMANCE
from ..store.version import Version
from ..verifier.conformance import Case, find_first_drift
from ..world.task import decode_task
from .play_config import hash_prompts


def find_score_drift(version: Version) -> str | None:
    """Describe the first conformance episode of `version` that gets another score now. Return None if all agree."""
    return find_first_drift(_read_cases(version), version.identity.scoring)


def has_prompt_drift(version: Version) -> bool:
    """Return whether the stored wording of `version` gives other prompts now. The layout is code, so it may change."""
    play, scoring = version.identity.play, version.identity.scoring
    if version.entry.format == 1:
        tasks = [case.task for case in _read_cases(version)[:-1]]  # the last case is not a probe
        return hash_prompts(play, scoring, [*tasks, msgspec.structs.replace(tasks[0], repair=None)]) != play.probe_hash
    return any(
        hash_prompts(play, scoring, [decode_task(version.require_row(task_id)["task"])]) != expected_hash
        for task_id, expected_hash in play.prompt_hashes.items()
    )


def _read_cases(version: Version) -> list[Case]:
    return msgspec.json.decode(version.read_file(CONFORMANCE), type=list[Case])
