"""Register methods as tools. A method's signature validates its arguments and gives its JSON Schema."""

import inspect
import json
from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate, NamedTuple, Protocol, cast

import msgspec
from msgspec import Struct

from ..world.play import Play
from .wording import Wording


class RefusalError(Exception):
    """A tool call has invalid arguments. The agent reads the message."""


class Caller(Protocol):
    def call(self, tool: str, arguments: object = None) -> str: ...


class Implementation(NamedTuple):
    method: Callable[..., str]
    arguments: type[Struct]


class Tool(NamedTuple):
    """The description of a tool, for an agent framework.

    Attributes
    ----------
    name
        What `Attempt.call` takes.
    description
        What the agent is told about the tool.
    parameters
        The JSON Schema of its arguments, without references.
    """

    name: str
    description: str
    parameters: dict[str, Any]

    def as_function(self) -> dict[str, Any]:
        """Return the tool in the form that chat APIs and chat templates take."""
        return {"type": "function", "function": self._asdict()}


IMPLEMENTATIONS: dict[str, Implementation] = {}


def register_tool[C: Caller, **P](method: Callable[Concatenate[C, P], str]) -> Callable[Concatenate[C, P], str]:
    """Register `method` as a tool. A direct call is routed through `call`, which validates, counts and logs it."""
    parameters = list(inspect.signature(method).parameters.values())[1:]
    fields = [
        (field.name, field.annotation, msgspec.NODEFAULT if field.default is field.empty else field.default)
        for field in parameters
    ]
    arguments = msgspec.defstruct(method.__name__, fields, forbid_unknown_fields=True)
    IMPLEMENTATIONS[method.__name__] = Implementation(method, arguments)

    @wraps(method)
    def call_tool(self: C, /, *args: Any, **kwargs: Any) -> str:
        return self.call(
            method.__name__, dict(zip(arguments.__struct_fields__[: len(args)], args, strict=True)) | kwargs
        )

    return cast(Callable[Concatenate[C, P], str], call_tool)


def describe_tools(play: Play) -> list[Tool]:
    """Return the tools of `play`. From play revision 2 on, their schemas are valid in OpenAI's strict mode."""
    if play.tool_schemas:
        return [Tool(**fields) for fields in json.loads(play.tool_schemas)]
    wording = Wording(play.wording)
    return [
        describe_tool(name, IMPLEMENTATIONS[name].arguments, wording, strict=play.revision > 1) for name in play.tools
    ]


def describe_tool(name: str, argument_type: type[Struct], wording: Wording, *, strict: bool) -> Tool:
    """Return the tool `name`, with the JSON Schema of `argument_type` and the descriptions in `wording`.

    With `strict`, the schema is valid in OpenAI's strict mode.
    """
    (schema,), components = msgspec.json.schema_components([argument_type], ref_template="{name}")
    parameters = _inline_references(schema, components)
    if strict:
        parameters = _make_strict(parameters)
    for argument, argument_schema in parameters["properties"].items():
        argument_schema["description"] = wording(f"argument.{argument}")
    return Tool(name, wording(f"tool.{name}"), parameters)


def _inline_references(node: Any, components: dict[str, Any]) -> Any:
    if isinstance(node, list):
        return [_inline_references(item, components) for item in node]
    if not isinstance(node, dict):
        return node
    if "$ref" in node:
        node = {key: value for key, value in components[node["$ref"]].items() if key not in ("title", "description")}
    inlined = {key: _inline_references(value, components) for key, value in node.items()}
    return inlined | ({"type": "string"} if "enum" in node else {})


def _make_strict(schema: dict[str, Any]) -> dict[str, Any]:
    """Strict mode has no defaults, optional properties or open objects, so an optional argument becomes nullable."""
    strict = {key: value for key, value in schema.items() if key != "default"}
    if "properties" in schema:
        properties = {name: _make_strict(child) for name, child in schema["properties"].items()}
        strict |= {"properties": properties, "required": list(properties), "additionalProperties": False}
    if "items" in schema:
        strict["items"] = _make_strict(schema["items"])
    if "anyOf" in schema:
        strict["anyOf"] = [_make_strict(child) for child in schema["anyOf"]]
    return strict if schema.get("default") is None else {"anyOf": [strict, {"type": "null"}]}
