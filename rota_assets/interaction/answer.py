"""Find the JSON object that is a single-turn reply's answer."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..core.limits import MAX_ANSWER_CHARACTERS, MAX_EPISODE_BYTES
from ..verifier.findings import build_gate_finding
from ..world.score import Finding
from ..world.task import Task, TaskKind
from .json_errors import describe_json_error
from .reasoning import BRACKETED_STRING, find_response_spans

_parse_at = json.JSONDecoder().raw_decode


def _compile_tokens(answer_key: str) -> re.Pattern[str]:
    return re.compile(rf"\{{|\}}|{BRACKETED_STRING}|{answer_key}")


# Keys match with any quotes or none, so that an answer in Python's or JavaScript's notation is reported, not skipped.
_COLON = r"""["'”’]?\s*+:\s*+"""
_REPAIR_TOKENS = _compile_tokens(rf"c(?<!\wc)hanges(?={_COLON}[\[{{])")
_PLAN_TOKENS = _compile_tokens(
    rf"r(?<!\wr)oster(?={_COLON}[\[{{])|-\d\d-\d\d(?={_COLON}\{{(?:\s*+\}}|[^{{}}:]{{1,300}}+:\s*+\[))"
)
# What precedes a value of an object, or an item of its list. A brace in the first column begins a new object.
_NESTING_PREFIX = re.compile(r"""(?:["'](?P<key>[^"']*+)["']\s*+:(?:\s*+\[)?|\},)(?:\s*[ \t])?\Z""")
_PREFIX_CHARACTERS = 100
_WRAPPER_KEY = re.compile(r"answer|final|solution|result|response|output", re.IGNORECASE)


class _Candidate(NamedTuple):
    """An object with an answer's key, whether or not it is valid JSON. The greatest is the answer."""

    is_top_level: bool
    start: int


def find_answer(reply: str, task: Task) -> dict[str, Any] | Finding:
    """Return the last top-level answer outside the reasoning blocks of `reply` to `task`, or a validity finding."""
    if len(reply) > MAX_EPISODE_BYTES:
        return build_gate_finding(
            "too_large", f"The reply is longer than the limit of {MAX_EPISODE_BYTES:,} characters."
        )
    search_start, spans = len(reply) - MAX_ANSWER_CHARACTERS, find_response_spans(reply)
    is_repair = task.kind is TaskKind.REPAIR
    tokens = _REPAIR_TOKENS if is_repair else _PLAN_TOKENS
    candidates = [
        candidate
        for start, end in spans
        for candidate in _scan_candidates(reply, max(start, search_start), end, tokens)
    ]
    if not candidates:
        location = "" if spans == [(0, len(reply))] else " outside its reasoning"
        return build_gate_finding(
            "no_answer", f"The reply holds no JSON object with {_describe_form(is_repair)}{location}."
        )
    try:
        answer: dict[str, Any] = _parse_at(reply, max(candidates).start)[0]
    except (ValueError, RecursionError) as error:
        return build_gate_finding("unreadable", f"The reply's last answer {describe_json_error(error)}.")
    if not is_repair:
        return answer if "roster" in answer else {"roster": answer}
    if not isinstance(answer.get("changes"), list):
        return build_gate_finding("no_answer", f"The reply's last answer does not have {_describe_form(is_repair)}.")
    return answer


def _describe_form(is_repair: bool) -> str:
    return "a list `changes`" if is_repair else "an object `roster`"


def _scan_candidates(reply: str, start: int, end: int, tokens: re.Pattern[str]) -> Iterator[_Candidate]:
    """Match braces in one pass. Parsing at each brace would take quadratic time, and would miss invalid answers."""
    open_offsets: list[int] = []
    enclosed_by_offset: dict[int, bool] = {}  # for each object with an answer's key: is it inside another brace?
    for token in tokens.finditer(reply, start, end):
        if token[0] == "{":
            open_offsets.append(token.start())
        elif not open_offsets or token[0][0] == '"':
            continue
        elif token[0] != "}":
            enclosed_by_offset.setdefault(open_offsets[-1], len(open_offsets) > 1)
        elif (offset := open_offsets.pop()) in enclosed_by_offset:
            while next(reversed(enclosed_by_offset)) > offset:
                enclosed_by_offset.popitem()  # a part of the object that closed, so not a separate answer
    for offset, is_enclosed in enclosed_by_offset.items():
        prefix = _NESTING_PREFIX.search(reply, offset - _PREFIX_CHARACTERS, offset) if is_enclosed else None
        if prefix is None or _WRAPPER_KEY.search(prefix["key"] or ""):
            yield _Candidate(True, offset)
        elif prefix["key"] != "report":
            yield _Candidate(False, offset)


def find_revision_1_answer(reply: str, task: Task) -> dict[str, Any] | Finding:
    """Return play revision 1's answer to `task`: the last complete object in `reply` with the expected form."""
    bare_roster, is_repair = None, task.kind is TaskKind.REPAIR
    for candidate in _parse_objects_in_reverse(reply[-MAX_ANSWER_CHARACTERS:]):
        if isinstance(candidate.get("changes"), list) if is_repair else isinstance(candidate.get("roster"), dict):
            return candidate
        if not is_repair and bare_roster is None and task.start.isoformat() in candidate:
            bare_roster = {"roster": candidate}
    return bare_roster or build_gate_finding(
        "no_answer", f"The reply holds no complete JSON object with {_describe_form(is_repair)}."
    )


def _parse_objects_in_reverse(text: str) -> Iterator[dict[str, Any]]:
    character_budget = 8 * MAX_ANSWER_CHARACTERS
    for start in reversed([match.start() for match in re.finditer(r'\{\s*"', text)]):
        try:
            candidate, end = _parse_at(text, start)
        except ValueError, RecursionError:
            character_budget -= len(text)  # an error counts the lines before it
        else:
            character_budget -= end - start + 50
            yield candidate
        if character_budget < 0:
            return
