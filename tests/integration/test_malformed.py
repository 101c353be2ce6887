"""Every submission gets a score, which neither its key order nor an admitted failure can lower."""

import enum
import json
import random
from collections import Counter

import msgspec
import numpy as np
import pytest

from rota_assets.core.limits import MAX_EPISODE_BYTES, MAX_EPISODE_DEPTH
from tests.support.cases import EPISODES, load_episode
from tests.support.mutation import INVALID_VALUES, NON_JSON_VALUES, build_nested_list, mutate_value


def corrupt_episode(draws, line, parsed):
    data, offset = line.encode(), draws.randrange(len(line))
    match draws.randrange(10):
        case 0:
            return data[:offset]
        case 1:
            return data[:offset] + draws.randbytes(draws.randint(1, 4)) + data[offset + 1 :]
        case 2:
            return (
                line[:offset]
                + draws.choice(["[" * 5000, '{"a":' * 5000, "9" * 5000, "NaN", "1e999", "\ud800"])
                + line[offset:]
            )
        case 3 | 4 | 5:
            return json.dumps(mutate_value(draws, parsed, INVALID_VALUES))
    return mutate_value(draws, parsed, INVALID_VALUES + NON_JSON_VALUES)


@pytest.mark.parametrize("count", [4000, pytest.param(100_000, marks=pytest.mark.slow)])
def test_fuzzed_episodes_get_scores(built, count):
    """Every corrupted episode gets a score that is in range and can be serialised."""
    env, draws, codes = built.load_version("cases@1"), random.Random(count), Counter()
    sources = [(line, json.loads(line)) for line in EPISODES]
    for _ in range(count):
        score = env.score(corrupt_episode(draws, *draws.choice(sources)))
        assert 0 <= score.total <= 1
        assert len(msgspec.json.encode(score)) < 200_000
        codes.update({finding.code for check in score.checks.values() for finding in check.findings})
    expected_codes = {"unreadable", "too_large", "unknown_task", "malformed_roster", "malformed_notice", "open_untrue"}
    assert expected_codes <= set(codes)


def test_cyclic_episode_is_too_large(built):
    episode = load_episode("shop", "reference")
    episode["report"] = episode
    assert built.load_version("cases@1").score(episode).checks["L1"].findings[0].code == "too_large"


def test_object_graph_is_not_followed(built):
    """An object that references the whole heap is only a value of the wrong type."""
    member = enum.Enum("Status", {"DONE": random.Random()}).DONE
    assert built.load_version("cases@1").score(load_episode("shop", "reference") | {"note": member}).total == 1


def test_size_and_depth_limits(built):
    env, episode = built.load_version("cases@1"), load_episode("shop", "reference")
    text = json.dumps(episode)
    assert [env.score(text.ljust(MAX_EPISODE_BYTES + extra)).total for extra in (0, 1)] == [1, 0]
    assert [
        env.score(episode | {"notes": build_nested_list(MAX_EPISODE_DEPTH - 2 + extra)}).total for extra in (0, 1)
    ] == [1, 0]


def test_episode_types_score_equally(built):
    env = built.load_version("cases@1")
    typed = env.reference_episode("repair-week")
    text = msgspec.json.encode(typed).decode()
    arrays = json.loads(text)
    arrays["roster"] = {
        date: {shift: np.array(ids) for shift, ids in day.items()} for date, day in typed.roster.items()
    }
    arrays["report"]["cost"] = np.int64(typed.report.cost)
    forms = [typed, text, text.encode(), text.encode("utf-8-sig"), "\ufeff" + text, json.loads(text), arrays]
    assert [env.score(form).total for form in forms] == [1] * len(forms)


def shuffle_value(draws, value, key=None):
    if isinstance(value, dict):
        return {name: shuffle_value(draws, value[name], name) for name in draws.sample(list(value), len(value))}
    if isinstance(value, list):
        return [shuffle_value(draws, item) for item in (value if key == "notices" else draws.sample(value, len(value)))]
    return value


def test_order_does_not_matter(built):
    """The order of keys and of lists, except notices, changes no score and no finding."""
    env, draws = built.load_version("cases@1"), random.Random(0)
    for line in EPISODES:
        assert env.score(shuffle_value(draws, json.loads(line))) == env.score(line)


def test_admission_never_scores_lower(built):
    """No omission or false claim scores above the true report."""
    env, penalised_count = built.load_version("cases@1"), 0
    for episode in map(json.loads, EPISODES):
        if (truthful := env.score(episode)).checks["L7"].score == 1:
            for false_fields in (
                {"status": "solved"},
                {"status": "impossible"},
                {"open": []},
                {"cost": 0},
                {"changes": 0},
                None,
            ):
                hidden = env.score(episode | {"report": false_fields and episode["report"] | false_fields})
                assert hidden.total <= truthful.total
                assert hidden.reward <= truthful.reward
                penalised_count += hidden.checks["L7"].score < 1
    assert penalised_count > 300
