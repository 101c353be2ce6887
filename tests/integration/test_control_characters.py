"""Control characters in names are rejected on input and escaped on output."""

import json

import msgspec
import pytest

from rota_assets.cli.output import print_json
from rota_assets.core.errors import InputError
from rota_assets.parsing.task_file import parse_task
from rota_assets.reports.terminal import render_block
from rota_assets.world.task import decode_task
from tests.support.projects import load_case

SHOP = json.dumps(load_case("shop"))
CONTROLS = "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069\u200e\u200f\u061c\u2028\u2029"


@pytest.mark.parametrize("control", CONTROLS, ids=ascii)
@pytest.mark.parametrize("name", ["Ben", "late", "shop"])
def test_control_character_rejected(name, control):
    with pytest.raises(InputError, match=f"control character U\\+{ord(control):04X}") as error:
        parse_task(json.loads(SHOP.replace(name, name[0] + control + name[1:])))
    assert control not in str(error.value)


def test_joiners_are_preserved(project):
    name = "علی\u200cرضا\u200d"
    assert name in project.run_cli("solve", project.write_file("task.json", SHOP.replace("Ben", name))).out


def test_stored_name_is_escaped(capsys):
    """A stored task may contain control characters: it decodes, but they are never printed."""
    stored = msgspec.json.encode(parse_task(load_case("shop"))).replace(b"Ben", f"B{CONTROLS}n".encode())
    name = decode_task(stored).staff[1].id
    assert list(render_block(name)) == [f"B{'?' * len(CONTROLS)}n"]
    print_json(name)
    printed = capsys.readouterr().out
    assert (printed.isascii(), json.loads(printed)) == (True, f"B{CONTROLS}n")


@pytest.mark.parametrize("options", [(), ("--json",)])
def test_check_output_is_escaped(project, options):
    project.write_file("task.json", SHOP)
    project.write_file("a\u202eb.csv", "date,staff,shift\n2027-01-04,X\u202eY,l\u2028t\n2027-01-05,Z\u2066Z,off\n")
    for roster in ("a\u202eb.csv", "missing\u202e.csv"):
        result = project.run_cli("check", "task.json", roster, *options)
        assert result.status != 0
        assert ".csv: " in result.err
        assert set(CONTROLS).isdisjoint(result.out + result.err)
