"""The ranges, limits and digest algorithm in the docs match the code."""

import json
import re

import pytest
from msgspec import inspect

from rota_assets.core import limits
from rota_assets.core.errors import InputError
from rota_assets.families.registry import load_family
from rota_assets.parsing.task_file import parse_task
from tests.support.projects import CHECKOUT, FILES, load_case

SHOP = json.dumps(load_case("shop"))


def format_value(value):
    return str(value).lower() if isinstance(value, bool | str) else f"{value:,g}"


def format_range(field_type):
    match field_type:
        case inspect.BoolType():
            return "false, true"
        case inspect.LiteralType():
            return ", ".join(sorted(field_type.values))
    return f"{format_value(field_type.ge)} to {format_value(field_type.le)}"


@pytest.mark.parametrize("name", ["weekly-rota", "roster-repair"])
def test_knob_table_matches_code(name):
    section = (CHECKOUT / "docs/building.md").read_text().split(f"### `{name}`")[1].split("###")[0]
    header, _, *rows = ([cell.strip(" `") for cell in row.split("|")] for row in re.findall(r"(?m)^\|(.*)\|$", section))
    family = load_family(name)
    presets = [family.parse_knobs({"preset": preset}) for preset in family.presets]
    assert header == ["knob", "range", *family.presets, "meaning"]
    assert {row[0]: row[1:-1] for row in rows} == {
        field.name: [format_range(field.type), *(format_value(getattr(knobs, field.name)) for knobs in presets)]
        for field in inspect.type_info(family.knob_type).fields
    }


def test_documented_limits_match_code():
    formats, building = ((CHECKOUT / "docs" / page).read_text() for page in ("formats.md", "building.md"))
    limit = int(re.search(r"\| a demand's `count`.*\| ([\d,]+) \|", formats)[1].replace(",", ""))
    parse_task(load_case("shop") | {"demand": [{"shift": "late", "count": limit}]})
    with pytest.raises(InputError, match=r"demand\[0\]\.count"):
        parse_task(load_case("shop") | {"demand": [{"shift": "late", "count": limit + 1}]})
    assert f"at most {limits.MAX_TASKS:,} tasks" in building
    assert f"decompressed | {limits.MAX_WORKBOOK_BYTES // 2**20} MiB" in formats


def test_digest_recipe_non_ascii(project, monkeypatch):
    """The identity has non-ASCII text and a tiny float, both of which `json.dumps` spells differently."""
    project.write_file("tasks/café.json", SHOP.replace("shop", "café").replace("Ben", "Zoë"))
    project.write_spec("ward-repair", FILES + "[scoring]\nfalse_success_penalty = 1e-7\n")
    project.build_version()
    section = (CHECKOUT / "docs/formats.md").read_text().partition("### The digest")[2]
    monkeypatch.chdir(project.root)
    variables = {}
    exec(re.search(r"```python\n(.*?)```", section, re.DOTALL)[1], variables)
    assert variables["digest"] == project.load_version("ward-repair@1").digest
    assert not str(variables["manifest"]["identity"]).isascii()
