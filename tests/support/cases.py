"""The episodes in tests/cases, with their expected scores."""

import json

from tests.support.projects import CASES

EPISODES = (CASES / "episodes.jsonl").read_text().splitlines()


SCORES = [json.loads(line) for line in (CASES / "scores.jsonl").read_text().splitlines()]


def load_episode(task, name):
    """Return the episode of `task` that has the case name `name`."""
    return json.loads(next(e for e, s in zip(EPISODES, SCORES, strict=True) if (s["task"], s["case"]) == (task, name)))
