"""Build what a version stores about how it is played."""

import json
from collections.abc import Iterable

from msgspec.structs import asdict, replace

from ..core.canonical import hash_content
from ..verifier.inspection import Inspector
from ..verifier.scoring import get_cost_method, get_weights
from ..world.features import list_features
from ..world.play import PLAY_REVISION, Play, PlaySettings
from ..world.score import Scoring
from ..world.task import Task, TaskKind
from .attempt import Attempt
from .prompt_builder import PromptBuilder
from .sentences import WORDING
from .single_turn import build_prompt
from .tools import IMPLEMENTATIONS, describe_tools
from .wording import Wording, select_wording

# The feature that a version needs to offer each of these tools. It offers all other tools.
_TOOL_FEATURES = dict.fromkeys(("book_agency", "cancel_agency", "notify"), TaskKind.REPAIR.value) | {
    "list_broken_rules": "rule_checker"
}
# With any of these features, `read_staff` returns more than its usual description says.
_STAFF_FEATURES = ("history", "leave", "declines", "unavailable_shifts", "supernumerary", "notes")
_EXTENDED_STAFF_KEY = "tool.read_staff.extended"


def build_play(settings: PlaySettings, scoring: Scoring, sample_tasks: list[Task]) -> Play:
    """Return the tools and wording of a new version. All of its tasks get the same tools, as frameworks require.

    Parameters
    ----------
    settings, scoring
        The spec's `[play]` and `[scoring]` tables.
    sample_tasks
        Tasks of the version that together have all of its features.
    """
    options = {"penalty": scoring.false_success_penalty, "rule_checker": settings.rule_checker}
    features = {name for name, value in options.items() if value}
    for task in sample_tasks:
        features |= list_features(task) | {f"cost.{get_cost_method(task.kind, scoring)}"}
        features |= {f"weight.{name}" for name, weight in asdict(get_weights(task, scoring)).items() if weight}

    tool_names = [name for name in IMPLEMENTATIONS if name not in _TOOL_FEATURES or _TOOL_FEATURES[name] in features]
    descriptions = {} if features.isdisjoint(_STAFF_FEATURES) else {"tool.read_staff": WORDING[_EXTENDED_STAFF_KEY]}
    play = Play(settings.max_steps, tool_names, WORDING | descriptions, revision=PLAY_REVISION)
    tool_schemas = json.dumps([tool._asdict() for tool in describe_tools(play)])
    play = replace(play, wording=select_wording(features), tool_schemas=tool_schemas)
    return replace(play, prompt_hashes={task.id: hash_prompts(play, scoring, [task]) for task in sample_tasks})


def hash_prompts(play: Play, scoring: Scoring, tasks: Iterable[Task]) -> str:
    """Return a hash of the texts that an agent first reads on `tasks`, under `play` and `scoring`."""
    texts: list[str] = []
    for task in tasks:
        prompts = PromptBuilder(Inspector(task), scoring, Wording(play.wording))
        attempt = Attempt(prompts, play, None)
        texts += [build_prompt(prompts), attempt.instructions, attempt.read_totals()]
    return hash_content(texts)
