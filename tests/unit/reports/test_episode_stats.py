"""A malformed `stats` field is ignored."""

import json

import pytest

from rota_assets.reports.episode_stats import read_stats
from tests.support.mutation import INVALID_VALUES

STATS = {"steps": 3, "refused_calls": 1, "input_tokens": 900, "output_tokens": 40, "ended_by": "step_limit"}


def test_lines_and_objects_agree():
    line = json.dumps({"task": "a", "stats": STATS}).encode()
    assert {read_stats(episode) for episode in (line, b"\xef\xbb\xbf" + line, json.loads(line))} == {(*STATS.values(),)}


@pytest.mark.parametrize("value", [-1, True, 1.5, "3", 10**30, [], {}, None, "unknown"])
def test_malformed_field_keeps_the_others(value):
    line = json.dumps({"stats": STATS | {"steps": value, "ended_by": value}}).encode()
    assert read_stats(line) == (None, 1, 900, 40, None)


def test_malformed_episode_has_no_stats():
    lines = [
        b"",
        b"\xff",
        b"[1]",
        b'{"stats": {"steps": 3',
        b'{"stats": {"steps": 1e999}}',
        b'{"stats":' + b"[" * 10**6,
    ]
    episodes = [*lines, *INVALID_VALUES, *({"stats": value} for value in INVALID_VALUES)]
    assert set(map(read_stats, episodes)) == {(None,) * 5}
