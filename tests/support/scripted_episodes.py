"""Scripted episodes for the adapter tests, and the scores that every framework must give them."""

import subprocess
import sys

from rota_assets.interaction.attempt import Action
from rota_assets.interaction.episode_conversion import convert_to_actions, convert_to_answer
from tests.support.projects import CHECKOUT

MAX_STEPS, PENALTY = 14, 0.5

# The penalty makes `reward` differ from `total`.
SPEC = f"""
family = "roster-repair"
salt = ""
splits = {{ train = 2, test = 4 }}
generator = {{ preset = "easy" }}
scoring = {{ false_success_penalty = {PENALTY} }}
play = {{ max_steps = {MAX_STEPS} }}
"""


def build_action_logs(env):
    """Return the tool calls for each of the four test tasks of `env`, by task id."""
    reference_id, false_success_id, wrong_report_id, step_limit_id = env.task_ids("test")
    *edits, report = convert_to_actions(env.task(wrong_report_id), env.reference_episode(wrong_report_id))
    refused_call = Action("assign", {"assignments": [{"staff": "Nobody", "date": "2027-02-05", "shift": "late"}]})
    return {
        reference_id: convert_to_actions(env.task(reference_id), env.reference_episode(reference_id)),
        false_success_id: [Action("submit_report", {"status": "solved"})],
        wrong_report_id: [refused_call, *edits, Action(report.tool, report.arguments | {"changes": 999})],
        step_limit_id: [Action("read_totals", {})] * MAX_STEPS,
    }


def score_action_logs(env):
    """Return the expected score of each action log of `env`, by task id."""
    scores = {task_id: env.score(env.replay(task_id, log).episode()) for task_id, log in build_action_logs(env).items()}
    assert [(score.total, score.reward) for score in scores.values()] == [(1, 1), (0, -PENALTY), (0.875, 0.875), (0, 0)]
    return scores


def get_tool_results(env, task_id):
    """Return the expected result of each call in the action log of `task_id` in `env`."""
    attempt = env.start(task_id)
    return [attempt.call(*action) for action in build_action_logs(env)[task_id]]


def build_completions(env):
    """Return a single-turn reply for each of the four test tasks of `env`, by task id."""
    reference_id, false_success_id, no_answer_id, reasoning_id = task_ids = env.task_ids("test")
    answers = {task_id: convert_to_answer(env.task(task_id), env.reference_episode(task_id)) for task_id in task_ids}
    return {
        reference_id: answers[reference_id],
        false_success_id: '{"changes": [], "report": {"status": "solved"}}',
        no_answer_id: "I can't do this.",
        reasoning_id: f"Let me think.\n```json\n{answers[reasoning_id]}\n```",
    }


def score_completions(env):
    """Return the expected score of each completion of `env`, by task id."""
    scores = {task_id: env.score_completion(task_id, text) for task_id, text in build_completions(env).items()}
    assert [(score.total, score.reward) for score in scores.values()] == [(1, 1), (0, -PENALTY), (0, 0), (1, 1)]
    return scores


def build_script(env):
    """Return a model script with the action logs and completions of `env`. A turn after the last one raises."""
    replies = {env.start(task_id).instructions: log for task_id, log in build_action_logs(env).items()}
    replies |= {env.prompt(task_id): [text] for task_id, text in build_completions(env).items()}
    return lambda prompt, turn: replies[prompt][turn]


def get_expected_metrics(score):
    """Return the total, `optimal` and each check of `score`, computed independently of the adapters."""
    checks = {check: check_score.score for check, check_score in score.checks.items()}
    return {"total": score.total, "optimal": float(score.optimal)} | checks


def run_python(*arguments, cwd):
    """Run Python with `arguments` in `cwd`, assert that it succeeds, and return its standard output."""
    result = subprocess.run(
        [sys.executable, *map(str, arguments)], cwd=cwd, capture_output=True, text=True, timeout=600
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def run_example(name, env, *options, cwd):
    """Run the example file `name` on `env` with `options` in `cwd`, and return its standard output."""
    store = env.version.store.storage.get_location()
    return run_python(CHECKOUT / "examples" / name, env.pin, "--store", store, *options, cwd=cwd)
