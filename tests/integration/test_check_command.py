"""`rota check` on the shared task cases, with rosters as CSV and JSON."""

import pytest

from rota_assets.parsing.tables.roster_table import parse_csv_roster
from rota_assets.parsing.task_file import parse_task
from rota_assets.world.roster import hash_roster
from tests.support.cases import load_episode
from tests.support.projects import CASES, load_case

STAFF_ROWS = [
    "Ana,,,,,,early,",
    "Ben,early,,,,early,early,early",
    "Cleo,,early,early,early,late,,late",
    "Dev,late,late,late,late,,late,",
]


def format_table(date_format="2027-01-{:02}", first_day=4):
    return (
        "\n".join(["name," + ",".join(date_format.format(day) for day in range(first_day, first_day + 7)), *STAFF_ROWS])
        + "\n"
    )


@pytest.mark.parametrize(
    "text",
    [
        format_table(),
        format_table().replace(",", ";").replace("\n", "\r\n"),
        format_table().replace(",", "\t").upper(),
        format_table().replace(",", " , ").replace(",  ,", ", off ,"),
        "sep=,\nRota for week 1,,\n\n,,\n" + format_table().replace("\n", "\n\n") + "Total,2,2,2,2,2,3,2\n",
        format_table().replace("\n", ",total\n", 1),
        "".join(f",{line}\n" for line in format_table().splitlines()),
        format_table("{:02}/01/2027"),
        format_table("1/{}/27"),
        format_table("{}-Jan"),
        format_table("{:02}.01."),
        format_table("2027-01-{:02} 00:00:00"),
        format_table("{}", first_day=0),
        format_table("Day {}", first_day=1),
        format_table("{}"),
        format_table("{}", first_day=46391),
        "\n".join([",Mon,Tue,Wed,Thu,Fri,Sat,Sun", *STAFF_ROWS]),
        ",Mon,Tue,Wed,Thu,Fri,Sat,Sun\n" + format_table(),
        "\n".join(
            ",".join(column) for column in zip(*(line.split(",") for line in format_table().splitlines()), strict=True)
        ),
    ],
    ids=range(19),
)
def test_equivalent_csv(text):
    assert hash_roster(parse_csv_roster(text, parse_task(load_case("shop")))) == hash_roster(
        load_episode("shop", "reference")["roster"]
    )


@pytest.mark.parametrize(
    ("text", "status", "message"),
    [
        (format_table(), 0, "valid, open 0, cost 1182, changes 0"),
        (format_table().replace("Ana,,,,,,early,\n", ""), 0, "The early shift on 2027-01-09 lacks 1 person"),
        (format_table().replace("Ana,,", "Ana,early,"), 1, "overstaffed"),
        (format_table().replace("Ana", "Anna"), 1, "'Anna' works the early shift on 2027-01-09, but is neither"),
        (format_table().replace("Ana,,,,,,early", "Anna,,,,,,erly"), 1, "unknown shift, 'erly'"),
        (format_table().replace("Ana,,", "Ana,erly,"), 1, "unknown shift, 'erly', on 2027-01-04"),
        (
            format_table().replace("2027-01-06", "2027-01-36"),
            2,
            "row 4, column 4: 'early' has the heading '2027-01-36'",
        ),
        (format_table().replace("2027-01-06", "2027-01-05"), 2, "duplicate date 2027-01-05"),
        (format_table().replace("Ana", ""), 2, "row 2 has shifts, but no name"),
        ("\n".join(STAFF_ROWS), 2, "no row names the days"),
        ("", 2, "no row names the days"),
    ],
    ids=range(11),
)
def test_table_verdict_and_message(project, text, status, message):
    result = project.run_cli("check", CASES / "tasks/shop.json", project.write_file("roster.csv", text))
    assert result.status == status
    assert message in result.out + result.err


def test_json_roster_and_episode(project):
    """An episode and its bare roster give the same result."""

    def run_check(content):
        return project.run_cli(
            "check", CASES / "tasks/repair-week.json", project.write_file("roster.json", content), "--json"
        )

    reference = load_episode("repair-week", "reference")
    assert run_check(reference).json == run_check(reference["roster"]).json
    assert run_check(reference).json == {
        "valid": True,
        "open": 0,
        "cost": 237_000,
        "changes": 6,
        "findings": [],
        "cost_items": [
            {"kind": "call_ins", "cost": 12_000, "staff": ["Ada"]},
            {"kind": "agency", "cost": 225_000, "staff": []},
        ],
        "open_shifts": [],
    }
    invalid = run_check(load_episode("repair-week", "invented person"))
    assert (invalid.status, invalid.json["valid"], invalid.json["cost"]) == (1, False, None)
