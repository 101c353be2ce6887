"""What a version shows and scores for irregular replies and tool calls, as hashes to compare across releases."""

import json
from pathlib import Path

import msgspec

from rota_assets.core.canonical import hash_content
from rota_assets.interaction.episode_conversion import convert_to_actions, convert_to_answer

REPLIES = [
    "<think>ANSWER",
    "ANSWER</think>I give up.",
    'ANSWER {"changes": [], "roster": {},}',
    'ANSWER {"report": {"changes": [], "roster": {}}}',
    '{"changes": [], "roster": {}} ROSTER',
    "ROSTER",
    "No answer.",
]
SCORE_FIELDS = ("task", "version", "total", "reward", "checks", "flags")
CALLS = [
    ("read_demand", {"first_date": "null"}),
    ("read_staff", {"staff": "[]"}),
    ("read_roster", '{"by": '),
    ("read_roster", {"by": None}),
    ("read_totals", '"{}"'),
]


def hash_play(env):
    """It uses only what every release has, so that any release can record its values."""
    scores, results = [], []
    for episode in env.reference_episodes():
        task, attempt = env.task(episode.task), env.start(episode.task)
        for reply in REPLIES:
            text = reply.replace("ANSWER", convert_to_answer(task, episode)).replace(
                "ROSTER", json.dumps(episode.roster)
            )
            score = msgspec.to_builtins(env.score_completion(task.id, text))
            scores.append({field: score[field] for field in SCORE_FIELDS})
        results += [attempt.call(*call) for call in [*CALLS, *convert_to_actions(task, episode)]]
        results.append(json.dumps(attempt.log))
    tools = json.dumps([tool.as_function() for tool in env.tools])
    return {"tools": hash_content(tools), "completions": hash_content(scores), "calls": hash_content(results)}


STORED = Path(__file__).parents[1] / "stored" / "format-1"


RECORDED = json.loads((STORED / "recorded.json").read_text())
