"""Which part of a single-turn reply is its answer."""

import json
import random

import pytest

from rota_assets.core.limits import MAX_EPISODE_BYTES
from rota_assets.interaction.episode_conversion import convert_to_answer
from tests.support.projects import FILES, load_case

DRAFTS = {"repair-week": '{"changes": []}', "shop": '{"roster": {"2027-01-04": {}}}'}
NO_ANSWER, INVALID, DRAFT = "no_answer", "unreadable", "draft"

# A reply, and what it must score as: its ANSWER (1), its DRAFT, or an L1 finding.
REPLIES = {
    "fenced": ("Let me think {step by step}.\n```json\nANSWER\n```\nI hope that helps!", 1),
    "boxed": ("\\boxed{ANSWER}", 1),
    "after a draft": ("DRAFT No, better: ANSWER", 1),
    "after an incomplete draft": ('{"changes": [{"staff": ... {"roster": { ... no, ANSWER', 1),
    "on the line after an open key": ('{"changes": [{"roster": {"staff":\nANSWER', 1),
    "after an invalid draft": ('{"changes": [], "roster": {},}, ANSWER', 1),
    "after deep nesting": ('{"a":' * 300_000 + "\nANSWER", 1),
    "before other JSON": ('ANSWER Here {"cost": 1, "changes": 3} is not request for.', 1),
    "before a nested draft": ('ANSWER {"rejected": DRAFT} {"tried": [DRAFT, DRAFT]}', 1),
    "before a quoted draft": ('ANSWER {"note": "not {changes: []} or {roster: {}}"}', 1),
    "wrapped": ('DRAFT {"why": "cheapest", "final_answer": ANSWER}', 1),
    "nested, with no other": ('{"plan": ANSWER}', 1),
    "retracted": ("ANSWER On reflection: DRAFT", DRAFT),
    "none": ("I can't do this.", NO_ANSWER),
    "only in a report": ('{"report": ANSWER}', NO_ANSWER),
    "after reasoning": ('<think>Perhaps DRAFT? Or {"changes": [{"staff": </think>ANSWER', 1),
    "before reasoning": ("ANSWER<think>DRAFT</think>", 1),
    "before unclosed reasoning": ("ANSWER<think>DRAFT", 1),
    "after reasoning that the prompt opened": ('DRAFT {"sta</think>ANSWER', 1),
    "in reasoning": ("<think>ANSWER</think>No, that fails, and I give up.", NO_ANSWER),
    "in unclosed reasoning": ("<think>ANSWER", NO_ANSWER),
    "in reasoning that the prompt opened": ("ANSWER</think>I give up.", NO_ANSWER),
    "in reasoning that another tag does not close": ("<think>a</reasoning>ANSWER", NO_ANSWER),
    "in reasoning that opened long before": ("<think>" + "x" * 2**21 + "ANSWER", NO_ANSWER),
    "in <Thinking>": ("DRAFT<Thinking>ANSWER</Thinking>", DRAFT),
    "in [THINK]": ("[THINK]ANSWER[/THINK]", NO_ANSWER),
    "in a thought channel": ("<|channel>thought\nANSWER<channel|>No.", NO_ANSWER),
    "in an analysis channel": ("<|channel|>analysis<|message|>ANSWER<|end|><|channel|>final<|message|>DRAFT", DRAFT),
    "then a trailing comma": ('ANSWER {"changes": [], "roster": {},}', INVALID),
    "then a truncated one": ('ANSWER {"roster": {}, "changes": [], "report": {"changes": []}', INVALID),
    "then Python's notation": ("ANSWER {'changes': [], 'roster': {}}", INVALID),
    "then a comment": ('ANSWER { // final\n"changes": [], "roster": {}}', INVALID),
    "then too deep": ('ANSWER {"roster": {}, "changes": ' + "[" * 500_000, INVALID),
    "past the size limit": ("x" * MAX_EPISODE_BYTES + "ANSWER", "too_large"),
}


@pytest.fixture
def env(built):
    return built.load_version("cases@1")


def get_answer(env, task_id):
    return json.loads(convert_to_answer(env.task(task_id), env.reference_episode(task_id)))


@pytest.mark.parametrize("task_id", DRAFTS)
@pytest.mark.parametrize("name", REPLIES)
def test_last_top_level_answer_counts(env, task_id, name):
    template, expected = REPLIES[name]
    for indent in (None, 2):
        reply = template.replace("DRAFT", DRAFTS[task_id])
        score = env.score_completion(
            task_id, reply.replace("ANSWER", json.dumps(get_answer(env, task_id), indent=indent))
        )
        if expected == DRAFT:
            assert score == env.score_completion(task_id, DRAFTS[task_id])
        elif expected == 1:
            assert score.total == 1
        else:
            assert [finding.code for finding in score.checks["L1"].findings] == [expected]


def test_bare_roster_overrides_draft(env):
    roster = get_answer(env, "shop")["roster"]
    assert env.score_completion("shop", f"{DRAFTS['shop']} Final: {json.dumps(roster)}").total == 1
    del roster[min(roster)]
    score = env.score_completion("shop", json.dumps(get_answer(env, "shop")) + json.dumps(roster))
    assert [finding.code for finding in score.checks["L1"].findings] == ["missing_date"]


def test_report_with_list_of_changes(env):
    """The report's `changes` is then untrue, which costs half of L7 and no more."""
    answer = get_answer(env, "repair-week")
    answer["report"]["changes"] = answer["changes"]
    assert env.score_completion("repair-week", json.dumps(answer)).total == 0.875


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ('{"changes": [],\n "agency": [],}', "is not valid JSON at line 4, column 14: Illegal trailing comma"),
        ('{"changes": [None]}', "is not valid JSON at line 3, column 14: Expecting value."),
        ('{"changes": [{"staff": "Ad', "is truncated at line 3, column 24"),
    ],
)
def test_invalid_answer_is_located(env, answer, expected):
    reply = f"<think>\n</think>{json.dumps(get_answer(env, 'repair-week'))}\n{answer}"
    [finding] = env.score_completion("repair-week", reply).checks["L1"].findings
    assert expected in finding.message


def test_truncated_answer_never_scores_draft(env):
    """A token limit can truncate the last answer anywhere after its first key."""
    for task_id in DRAFTS:
        answer = json.dumps(get_answer(env, task_id))
        for length in range(len('{"changes": ['), len(answer)):
            [finding] = env.score_completion(task_id, f"{answer}\n{answer[:length]}").checks["L1"].findings
            assert "is truncated" in finding.message, answer[:length]


def test_delimiters_in_names_stay_text(project):
    task = json.dumps(load_case("shop")).replace('"Ana"', json.dumps('</think> "}')).replace('"Ben"', '"<think>{"')
    assert "<think>{" in task
    project.write_file("tasks/shop.json", task)
    project.write_spec("custom", FILES)
    project.build_version()
    env = project.load_version("custom@1")
    assert env.score_completion("shop", json.dumps(get_answer(env, "shop"))).total == 1


def test_closed_reasoning_changes_no_score(env):
    random_source, answer = random.Random(3), json.dumps(get_answer(env, "repair-week"))
    fragments = ["{", "}", '"', "\n", " ", "[", "\\", ":", '"changes": [', "<think>", answer, DRAFTS["repair-week"]]
    for _ in range(500):
        before, after = ("".join(random_source.choices(fragments, k=12)) for _ in range(2))
        assert env.score_completion("repair-week", f"<think>{before}</think>{answer}<think>{after}").total == 1
        assert env.score_completion("repair-week", f"<think>{before}</think>").total == 0
