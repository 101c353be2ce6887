"""Play versions in tests."""

import json

from rota_assets.interaction.episode_conversion import convert_to_actions, convert_to_answer
from rota_assets.interaction.tools import IMPLEMENTATIONS
from rota_assets.store.version import Version


def list_reference_actions(env, task_id):
    return convert_to_actions(env.task(task_id), env.reference_episode(task_id))


def assert_references_score_one(env):
    for reference in env.reference_episodes():
        task = env.task(reference.task)
        attempt = env.start(task.id)
        assert env.score(attempt.episode()).total == 0
        assert env.score_completion(task.id, '{"changes": [], "roster": {}}').total == 0
        assert not [
            result for action in convert_to_actions(task, reference) if "Refused" in (result := attempt.call(*action))
        ]
        assert (attempt.done, env.score(attempt.episode()).total) == (True, 1)
        assert env.score_completion(task.id, convert_to_answer(task, reference)).total == 1


def read_all_texts(env, task_id, actions):
    attempt = env.start(task_id)
    calls = [(name, {}) for name in IMPLEMENTATIONS if name != "submit_report"] + [("assign", {"assignments": [{}]})]
    return [env.prompt(task_id), env.tools, attempt.instructions, [attempt.call(*item) for item in [*calls, *actions]]]


def swap_references(monkeypatch):
    """Every reference becomes another: short-handed or not, proven or not, and with other values and rosters."""
    read_chunk = Version._read_chunk

    def read_swapped_chunk(self, index):
        columns = read_chunk(self, index)
        numbers = ("objective_value", "best_objective_bound", "changes", "baseline_cost", "baseline_changes", "seed")
        others = {name: [value + 7 for value in columns[name]] for name in numbers}
        others |= {"open": [int(not value) for value in columns["open"]], "status": ["FEASIBLE"] * len(columns["open"])}
        return columns | others | {"roster": columns["baseline_roster"], "baseline_roster": columns["roster"]}

    monkeypatch.setattr(Version, "_read_chunk", read_swapped_chunk)


def score_all_references(project, pin):
    env = project.load_version(pin)
    env.download()
    return [env.score(env.reference_episode(task_id)).total for task_id in env.task_ids()]


def score_reference(env, task_id):
    return env.score(env.reference_episode(task_id)).total


def stringify_values(arguments):
    """As a server does that parses XML-style calls without looking at the schema."""
    return {key: value if isinstance(value, str) else json.dumps(value) for key, value in arguments.items()}
