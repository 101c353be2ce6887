"""The prompt states every way to fail a gate."""

import ast
from pathlib import Path

import pytest

import rota_assets
from rota_assets.interaction.sentences import WORDING
from tests.support.described_wards import build_ward, start_attempt
from tests.support.random_tasks import RULE_KINDS

# By finding code, the words that state it. A roster can fail these however it is played.
ROSTER_CODES = {
    "two_shifts": "Nobody works more than one shift on a date",
    "overlap": "no two shifts of a person overlap",
    "unavailable": "Nobody starts a shift on a date on which they are unavailable",
    "overstaffed": "No shift has more people on it than its demand asks for",
    "open_place": "leaves more places open than it must",
}
REPAIR_CODES = {
    "missing_skill": "Everyone on a shift has each skill",  # the shop's demand has no `requires`
    "past_changed": "Shifts that have started stay exactly as published",
    "agency_limit": "No agency is booked more often on one date than its limit",
}
WARD_CODES = {
    "leave": "No shift overlaps a date of the person's leave",
    "declines": "a person works their published shift or none",
    "unavailable": 'Nobody works a shift that is listed under their "Cannot work"',
    "overstaffed": "No shift has too many people on it",
}
MINIMUM_CODES = {"below_minimum": 'a shift with fewer people than its "never below" breaks a rule'}
# The tools refuse a call that would fail L1, so only a single-turn answer can.
ANSWER_CODES = {
    "no_answer": "The score is 0 if there is none",
    "unreadable": "if it is not valid JSON",
    "too_large": "if the reply is longer than 8,388,608 characters",
    "malformed_roster": "departs from this form",
    "unknown_date": "a date outside the period",
    "unknown_shift": "shift that is not listed above",
}
PLAN_ANSWER_CODES = {
    "missing_date": "leaves out a date",
    "listed_twice": "lists a person twice on one shift",
    "unknown_staff": "names a person or shift that is not listed above",
}
REPAIR_ANSWER_CODES = {
    "malformed_notice": "notice that departs from this form or lacks one of its fields",
    "unknown_staff": "sends a notice to an agency",
    "unknown_channel": 'a channel other than exactly "call" or "message", in lower case',
}
# The harness names an episode's task and version, so no agent can fail these.
HARNESS_CODES = {"unknown_task", "other_version"}


def collect_gate_codes():
    """The first argument of each `build_gate_finding` call in the package, with the computed ones expanded."""
    computed = {"rule.kind": set(RULE_KINDS), "f'unknown_{field}'": {"unknown_staff", "unknown_date", "unknown_shift"}}
    computed["restriction.code"] = {"unavailable", "leave", "declines"}
    codes = set()
    for path in Path(rota_assets.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Call) and ast.unparse(node.func).endswith("build_gate_finding") and node.args:
                code = node.args[0]
                codes |= {code.value} if isinstance(code, ast.Constant) else computed[ast.unparse(code)]
    return codes


def test_every_gate_code_has_a_statement():
    stated = ROSTER_CODES | REPAIR_CODES | ANSWER_CODES | PLAN_ANSWER_CODES | REPAIR_ANSWER_CODES
    stated |= WARD_CODES | MINIMUM_CODES
    stated_rules = {kind for kind in RULE_KINDS if f"rule.{kind}" in WORDING}
    assert collect_gate_codes() == stated.keys() | stated_rules | HARNESS_CODES


@pytest.mark.parametrize(
    ("task_id", "roster_codes", "answer_codes"),
    [
        ("shop", ROSTER_CODES, ANSWER_CODES | PLAN_ANSWER_CODES),
        ("repair-week", ROSTER_CODES | REPAIR_CODES, ANSWER_CODES | REPAIR_ANSWER_CODES),
    ],
    ids=["plan", "repair"],
)
def test_prompt_states_gate_codes(built, task_id, roster_codes, answer_codes):
    env = built.load_version("cases@1")
    prompt, attempt = env.prompt(task_id), env.start(task_id)
    for text in (prompt, attempt.instructions + attempt.read_rules()):
        assert "The score is 0 if the roster breaks any rule" in text
        assert [code for code, phrase in roster_codes.items() if phrase not in text] == []
    zero_conditions = prompt[prompt.index("The score is 0 if there is none") :]
    assert [code for code, phrase in answer_codes.items() if phrase not in zero_conditions] == []


def test_prompt_states_ward_gate_codes():
    priced = {"cover_prices": {"under": 5, "over": 1}, "demand": [{"shift": "morning", "count": 2, "min_count": 1}]}
    cases = [(build_ward(is_repair=True), WARD_CODES), (build_ward(is_repair=False) | priced, MINIMUM_CODES)]
    for fields, codes in cases:
        prompt, attempt = start_attempt(fields)
        for text in (prompt, attempt.read_rules()):
            assert [code for code, phrase in codes.items() if phrase not in text] == []


def test_prompt_states_skills_and_exemption(built):
    prompt = built.load_version("cases@1").prompt("repair-week")
    assert 'One person with several skills counts towards the "at least" of each' in prompt
    assert "They are exempt from availability, skills and demand" in prompt
