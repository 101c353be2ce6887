"""Tool schemas, and arguments in the forms that model servers deliver."""

import json

import pytest

from rota_assets.adapters.mcp_session import McpSession
from rota_assets.interaction.episode_conversion import convert_to_actions
from tests.support.play import stringify_values
from tests.support.projects import FILES, load_case

# The part of OpenAI's "Supported schemas" for strict mode that the tools may use.
STRICT_KEYWORDS = {"type", "description", "properties", "required", "additionalProperties", "items", "anyOf", "enum"}


@pytest.fixture
def env(built):
    return built.load_version("cases@1")


def assert_strict(schema):
    assert schema.keys() <= STRICT_KEYWORDS
    assert "type" in schema or "anyOf" in schema
    if schema.get("type") == "object":
        assert schema["additionalProperties"] is False
        assert schema["required"] == list(schema["properties"])
    for child in [
        *schema.get("properties", {}).values(),
        *schema.get("anyOf", ()),
        *filter(None, [schema.get("items")]),
    ]:
        assert_strict(child)


def stringify_items(arguments):
    return {
        key: [json.dumps(item) if isinstance(item, dict) else item for item in value]
        if isinstance(value, list)
        else value
        for key, value in arguments.items()
    }


ENCODINGS = {
    "null for each omitted argument": lambda arguments: arguments,
    "every value as text": stringify_values,
    "Python's None as text": lambda arguments: {
        key: "None" if item is None else item for key, item in arguments.items()
    },
    "entries as text": stringify_items,
    "null as text in entries": lambda arguments: json.dumps(arguments).replace("null", '"null"'),
    "encoded twice": lambda arguments: json.dumps(json.dumps(stringify_values(arguments))),
}


def test_schemas_are_strict(env, tmp_path):
    tools = McpSession(env, out=tmp_path / "episodes.jsonl").tools
    assert len(tools) == 14
    for tool in tools:
        assert tool.parameters["type"] == "object"
        assert_strict(tool.parameters)


def test_optional_arguments_are_nullable(env):
    nullable = {
        tool.name: [
            name for name, item in tool.parameters["properties"].items() if {"type": "null"} in item.get("anyOf", ())
        ]
        for tool in env.tools
    }
    assert nullable["read_roster"] == ["by", "staff", "first_date", "last_date", "published"]
    assert nullable["submit_report"] == ["open", "cost", "changes", "notified"]
    assert nullable["assign"] == []


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_encoding_changes_no_result(env, encoding):
    task_id, names_by_tool = "repair-short-handed", {tool.name: tool.parameters["properties"] for tool in env.tools}
    actions = [
        ("read_roster", {"staff": ["Ada"], "published": True}),
        *convert_to_actions(env.task(task_id), env.reference_episode(task_id)),
    ]
    plain, encoded = env.start(task_id), env.start(task_id)
    for tool, arguments in actions:
        delivered = ENCODINGS[encoding](dict.fromkeys(names_by_tool[tool]) | arguments)
        assert encoded.call(tool, delivered) == plain.call(tool, arguments)
    assert env.score(encoded.episode()).total == 1
    assert env.replay(task_id, json.loads(json.dumps(encoded.log))).episode() == plain.episode()


def test_truncated_arguments_say_so(env):
    text = json.dumps({"notices": [{"staff": "Zoë", "date": "2027-02-05", "shift": None, "channel": "call"}]})
    for length in range(1, len(text)):
        attempt = env.start("repair-week")
        result = attempt.call("notify", text[:length])
        assert "is truncated at line 1" in result
        assert env.start("repair-week").call(*json.loads(json.dumps(attempt.log[0]))) == result


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"assignments": '[{"staff": "Ada"'}, "the text of `assignments` is truncated at line 1, column 17"),
        ({"assignments": ["{'staff': 1}"]}, "entry 1 of `assignments` is not valid JSON at line 1, column 2"),
        ('{"assignments": []} x', "is not valid JSON at line 1, column 21: Extra data"),
        ("Ada, late", "must be a JSON object, not 'Ada, late'"),
        ({"assignments": "null"}, "missing required field `assignments`"),
    ],
)
def test_refusal_names_cause(env, arguments, expected):
    assert expected in env.start("repair-week").call("assign", arguments)


def test_shift_named_none_stays_a_shift(project):
    project.write_file("tasks/week.json", json.dumps(load_case("repair-week")).replace('"late"', '"None"'))
    project.write_spec("own", FILES)
    project.build_version()
    attempt = project.load_version("own@1").start("repair-week")
    attempt.notify(
        [{"staff": "Ada", "date": "2027-02-05", "shift": shift, "channel": "call"} for shift in ("None", "null")]
    )
    assert [notice.shift for notice in attempt.episode().notices] == ["None", None]
