"""`rota import` reads each table of a ward, and gives the position and cause of what it cannot read."""

import datetime as dt
import json
import re

import pytest
import xlsxwriter

from rota_assets.world.rules import RULE_TYPES
from tests.support.wards import TABLES, import_task, replace_text, run_import

NO_PACK = "setting,value\nrule pack,none\n"


def format_date(day):
    return f"2027-01-{day:02}"


def test_minimal_ward(project):
    """Staff, shifts, demand and a roster suffice for a repair, and the summary names each default."""
    result = run_import(project)
    task = json.loads((project.root / "ward.json").read_text())
    assert (task["id"], task["start"], task["days"], task["timezone"]) == ("ward", "2027-01-04", 7, "UTC")
    assert task["staff"][0] == {
        "id": "Ana",
        "wage": 1850,
        "skills": ["nurse", "senior"],
        "unavailable": [],
        "contract_minutes": 2250,
        "overtime_wage": 2775,
    }
    assert task["shifts"][1] == {"id": "night", "start": "19:00", "end": "07:30", "break_minutes": 60}
    assert task["demand"] == [{"shift": "day", "count": 1}, {"shift": "night", "count": 0, "max_count": 1}]
    assert task["repair"]["published"]["2027-01-04"] == {"day": ["Ana"], "night": ["Ben"]}
    assert (task["repair"]["now"], task["repair"]["call_in_premium"]) == ("2027-01-04T00:00", 5000)
    assert "min_rest" in [rule["kind"] for rule in task["rules"]]
    assert "defaults: rule pack eu, overtime pay 1.5 × hourly pay, time zone UTC, now" in result.out
    assert "published roster: valid, and meets the demand" in result.out
    assert result.err == ""


def test_names_only(project):
    staff = import_task(project, staff="Staff\n\nName\nAna\nBen\nCleo\n")["staff"]
    assert [(row["id"], row["wage"], row["contract_minutes"]) for row in staff] == [
        (name, 2000, 2250) for name in ("Ana", "Ben", "Cleo")
    ]


def test_plan_without_roster(project):
    task = import_task(project, roster=None, settings="start,4 Jan 2027\nweeks,2\n")
    assert ("repair" in task, task["days"], task["staff"][0]["contract_minutes"]) == (False, 14, 4500)


def test_invalid_roster_is_reported(project):
    """A breach before `now` is reported too, because a family draws its own `now`."""
    result = run_import(project, **replace_text("roster", "Ben,N,,,D", "Ben,N,D,,"), settings="now,2027-01-09 10:00")
    assert result.status == 0
    assert "published roster: invalid, and leaves places open" in result.out
    assert re.search(r"overlap: Ben.*\n(.*\n)*  open: The day shift on 2027-01-07", result.out)


def test_settings(project):
    settings = """Ward 7 settings
Ward name;Elm
Time zone;europe/vienna
Rule pack;Austria
Now;05/01/2027 2:30 pm
Call-in premium (£);1.250,50
Call within;36 h
Notes;Twelve beds
"""
    task = import_task(project, settings=settings)
    assert (task["id"], task["timezone"], task["notes"]) == ("Elm", "Europe/Vienna", "Twelve beds")
    repair = [task["repair"][key] for key in ("now", "call_in_premium", "call_within_minutes")]
    assert repair == ["2027-01-05T14:30", 125050, 2160]
    assert any(rule.get("whole_day") for rule in task["rules"])


def test_staff_synonyms(project):
    staff = """Staff no,First name,Surname,Band,Role,Pay per hour (£),OT rate,Contracted hours,Supernumerary?,Phone
1,Ana,Ruiz,6,RN,£18.50,30,37:30,,0123
2,Ben,,2,A&E,0,,22.5 h,Y,
Total,,,,,,,60,,
"""
    tables = {"staff": staff, "roster": None, "settings": "start,2027-01-04\nend,2027-01-10"}
    first, second = import_task(project, **tables)["staff"]
    assert (first["id"], first["skills"], first["overtime_wage"]) == ("Ana Ruiz", ["band 6", "RN"], 3000)
    assert (second["skills"], second["supernumerary"], second["contract_minutes"]) == (["band 2", "A&E"], True, 1350)
    assert run_import(project, **tables).err.splitlines() == [
        "staff.csv: row 4: skipped 'Total', as a total or a note",
        "staff.csv: row 1, column 10: unknown column 'Phone', which is skipped",
    ]


@pytest.mark.parametrize(
    "demand",
    [
        "shift,skill,Mon,Tue,Wed,Thu,Fri,Sat,Sun,Total\nday,,2,2,2,2,2,1,1,12\nday,senior,1,1,1,1,1,,,5\n",
        "shift,role,weekdays,weekend\nD,any,2,1\nD,Senior,1,0\n",
        "shift,day,staff needed,seniors\nday,every day,1,\nday,Monday to Friday,2,1\n",
        "shift,date,to,count,senior\nday,,,2,1\nday,9 Jan,10 Jan,1,0\n",
        "when,skill,Day\nweekdays,,2\nweekdays,senior,1\nSat/Sun,,1\n",
    ],
    ids=["by weekday", "by week part", "list", "dates", "by shift"],
)
def test_demand_layouts(project, demand):
    assert import_task(project, demand=demand)["demand"] == [
        {"shift": "day", "count": 2, "at_least": {"senior": 1}},
        {"shift": "day", "count": 1, "date": format_date(9)},
        {"shift": "day", "count": 1, "date": format_date(10)},
    ]


def test_demand_by_skill(project):
    """Without a total, the skills' counts add up to it."""
    demand = "shift,nurse,senior,extra,everyone needs\nday,2,1,1,nurse\n"
    assert import_task(project, demand=demand)["demand"] == [
        {"shift": "day", "count": 3, "max_count": 4, "at_least": {"nurse": 2, "senior": 1}, "requires": ["nurse"]}
    ]


def test_periods(project):
    """A period's shift keeps no limit on the dates without a row."""
    demand = "shift,days,count\nall day,,1-2\nnight,Sun,0\n"
    task = import_task(project, periods="period,shifts\nall day,D + N\n", demand=demand)
    assert task["periods"] == [{"id": "all day", "shifts": ["day", "night"]}]
    assert [(row["shift"], row.get("date"), row.get("max_count")) for row in task["demand"]] == [
        ("night", format_date(10), None),
        ("all day", None, 2),
        ("day", None, 1000),
        ("night", None, 1000),
    ]


def test_roles(project):
    task = import_task(
        project,
        shifts='shift,code,times,roles\nday,D,7am-7pm,"nurse, senior"\n',
        demand="shift,role,count\nday,senior,1\nday/nurse,,1\n",
        roster="name,2027-01-04\nAna,D/senior\nBen,day/nurse\nCleo,off\n",
    )
    assert task["repair"]["published"] == {"2027-01-04": {"day/nurse": ["Ben"], "day/senior": ["Ana"]}}
    assert [(row["shift"], row["count"]) for row in task["demand"]] == [("day/nurse", 1), ("day/senior", 1)]


def test_leave(project):
    """Leave is cut to the horizon and the date after it. A row outside it is a warning."""
    leave = """name,from,to,type
Ana,2026-12-20,2027-01-04,Annual leave
Ana,2027-01-10,2027-01-20,
Ben,2027-01-06,,sick
Cleo,2027-01-07,,declines
Cleo,2027-06-01,2027-06-05,holiday
"""
    ana, ben, cleo = import_task(project, leave=leave)["staff"]
    assert ana["leave"] == [format_date(4), format_date(10), format_date(11)]
    assert (ben["unavailable"], cleo["declines"], "leave" in cleo) == ([format_date(6)], [format_date(7)], False)
    assert "leave.csv: row 6: skipped, because its dates are outside" in run_import(project, leave=leave).err


@pytest.mark.parametrize(
    "roster",
    [
        "name,2027-01-04,2027-01-05,2027-01-06\nAna,D,A/L,off\nBen,off (sick),D,D/AL\n",
        "shift,2027-01-04,2027-01-05,2027-01-06\nday,Ana,Ben,Ben\nAnnual leave,,Ana,Ben\nSick,Ben,,\n",
        "date,name,shift\n2027-01-04,Ana,D\n2027-01-04,Ben,sick\n2027-01-05,Ana,AL\n2027-01-05,Ben,D\n"
        "2027-01-06,Ben,D\n2027-01-06,Ben,holiday\n",
    ],
    ids=["by staff", "by shift", "list"],
)
def test_absence_codes(project, roster):
    task = import_task(project, roster=roster)
    ana, ben, _ = task["staff"]
    assert (ana["leave"], ana["unavailable"]) == ([format_date(5)], [])
    assert (ben["leave"], ben["unavailable"]) == ([format_date(6)], [format_date(4)])
    assert [day["day"] for day in task["repair"]["published"].values()] == [["Ana"], ["Ben"], ["Ben"]]


@pytest.mark.parametrize(
    "roster",
    [
        "name,2027-01-04,2027-01-05,2027-01-06\nAna,D,s/d,A/L\nBen,LTS (back),D,D/SL\n",
        "shift,2027-01-04,2027-01-05,2027-01-06\nday,Ana,Ben,Ben\nS/D,,Ana,Ben\nLTS,Ben,,\nStudy day,,,Ana\n",
        "date,name,shift\n2027-01-04,Ana,D\n2027-01-04,Ben,LTS\n2027-01-05,Ana,S/D\n2027-01-05,Ben,D\n"
        "2027-01-06,Ben,D\n2027-01-06,Ben,SL\n2027-01-06,Ana,training\n",
    ],
    ids=["by staff", "by shift", "list"],
)
def test_custom_absence_codes(project, roster):
    """`SL` is sickness unless a setting overrides it, and the code `L` does not change `A/L`."""
    settings = 'leave codes,"S/D, SL"\nunavailable codes,"LTS, L"\n'
    task = import_task(project, roster=roster, settings=settings, leave="name,from,type\nCleo,2027-01-04,LTS\n")
    assert [(row.get("leave"), row["unavailable"]) for row in task["staff"]] == [
        ([format_date(5), format_date(6)], []),
        ([format_date(6)], [format_date(4)]),
        (None, [format_date(4)]),
    ]
    assert [day["day"] for day in task["repair"]["published"].values()] == [["Ana"], ["Ben"], ["Ben"]]


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        (replace_text("roster", "Ben,N", "Ben,SD"), "add it to the setting `leave codes` or `unavailable codes`"),
        ({"settings": "leave codes,n\n"}, "row 1, column 2: 'n' already stands for a shift"),
        ({"settings": "leave codes,SD\nunavailable codes,sd\n"}, "row 2, column 2: 'sd' is also in `leave codes`"),
    ],
)
def test_invalid_absence_code(project, tables, message):
    result = run_import(project, **tables)
    assert result.status == 2
    assert message in result.err


@pytest.mark.parametrize("demand", ["shift,count\nearly,1\nnight,0 to 1\n", "days,early,night\nevery day,1,0 to 1\n"])
def test_plural_shift_names(project, demand):
    tables = {
        "demand": demand,
        "roster": TABLES["roster"].replace("Ben,N", "Ben,night"),
        "unavailability": "name,shifts\nAna,night\n",
        "premiums": "percent,shifts\n30,early and night\n",
    }
    plurals = {name: text.replace("night", "Nights").replace("early", "earlies") for name, text in tables.items()}
    shifts = replace_text("shifts", "day,D", "early,D")
    assert import_task(project, **plurals, **shifts) == import_task(project, **tables, **shifts)


@pytest.mark.parametrize(
    ("band", "expected"), [("7.0", "band 7"), ("7,00", "band 7"), ("Band7", "band 7"), ("8A", "band 8a")]
)
def test_band_spellings(project, band, expected):
    task = import_task(project, staff=f"name;skills;band\nAna;RN;{band}\nBen;RN;5\nCleo;RN;5\n")
    assert task["staff"][0]["skills"] == [expected, "RN"]


def test_days_heading_is_not_a_shift(project):
    task = import_task(project, demand="days,day\nevery day,1\n")
    assert task["demand"] == [{"shift": "day", "count": 1}]


def test_typographic_punctuation_in_names(project):
    typed_name = "O\u2019Neill\u2013Ray"
    task = import_task(
        project,
        **replace_text("staff", "Ana", "O'Neill-Ray"),
        **replace_text("roster", "Ana", typed_name),
        leave=f"name,from\n{typed_name},2027-01-10\n",
    )
    assert task["repair"]["published"][format_date(4)]["day"] == ["O'Neill-Ray"]
    assert task["staff"][0]["leave"] == [format_date(10)]


def test_summary_has_soft_breaches_and_wishes(project):
    """Ben and Cleo each work half of the weekend. A wish for a day off counts once, not once for each shift."""
    tables = {"rules": "rule,penalty\ncomplete weekends,20\n", "wishes": "name,wish,date\nAna,off,2027-01-10\n"}
    output = run_import(project, **tables).out
    assert "  cost: 40.00 for the soft rule complete_weekends (units: 2)\n" in output
    assert "wishes 1\n" in output


def test_history(project):
    task = import_task(project, history="name,1 Jan,2 Jan,3 Jan\nAna,N,,\nBen,,,D + N\n")
    assert task["history"] == {
        format_date(1): {"night": ["Ana"]},
        format_date(2): {},
        format_date(3): {"day": ["Ben"], "night": ["Ben"]},
    }


def test_roster_in_several_files(project):
    second_week = re.sub(r"2027-01-(\d\d)", lambda match: format_date(int(match[1]) + 7), TABLES["roster"])
    task = import_task(project, **{"week 2": second_week})
    assert (task["days"], task["repair"]["published"][format_date(17)]) == (14, {"day": ["Ben"]})


def test_roster_by_weekday(project):
    roster = re.sub(r"^.*", "name,Mon,Tue,Wed,Thu,Fri,Sat,Sun", TABLES["roster"])
    assert import_task(project, roster=roster, settings="start,2027-01-04\ndays,7") == import_task(project)


def test_agency_bookings_are_skipped(project):
    tables = {"roster": TABLES["roster"] + "Bank,,N,N,,,,\n", "agencies": "agency,price a shift\nBank,420\n"}
    task = import_task(project, **tables)
    assert task["repair"]["agency"] == [{"id": "Bank", "price": 42000, "per_day": 1, "skills": []}]
    assert task["repair"]["published"][format_date(5)] == {"day": ["Ana"]}
    assert "roster.csv: row 5, column 3: skipped 2 agency bookings" in run_import(project, **tables).err


def test_rules(project):
    """Durations and their penalties are in hours, unless the rule's name says minutes."""
    rules = """rule,limit,days,shifts,then,staff,penalty,label
Minimum rest,11,,,,,,Daily rest
max hours in window,96,14,,,nurse,30,
max_minutes_per_week,2400,,,,all,0.5,
rest after run,46:30,2,N,,,,
forbidden succession,,,night,"day, night",Cleo,,
not together,,,,,Ana and Cleo,12.5,
"""
    assert import_task(project, rules=rules, settings=NO_PACK)["rules"] == [
        {"kind": "min_rest", "minutes": 660, "name": "Daily rest"},
        {"kind": "max_minutes_in_window", "days": 14, "limit": 5760, "staff": ["Ana", "Ben"], "weight": 50},
        {"kind": "max_minutes_per_week", "limit": 2400, "weight": 50},
        {"kind": "rest_after_run", "shifts": ["night"], "run": 2, "minutes": 2790},
        {"kind": "forbidden_succession", "first": "night", "then": "day", "staff": ["Cleo"]},
        {"kind": "forbidden_succession", "first": "night", "then": "night", "staff": ["Cleo"]},
        {"kind": "not_together", "staff": ["Ana", "Cleo"], "weight": 1250},
    ]


@pytest.mark.parametrize("rule_type", RULE_TYPES, ids=lambda rule_type: rule_type.__name__)
def test_every_rule_kind(project, rule_type):
    """A new kind fails here if one of its fields has no column."""
    cells = {"limit": "3", "minutes": "3", "days": "3", "run": "3", "whole_day": "yes", "staff": "Ana + Ben"}
    cells |= dict.fromkeys(("shift", "shifts", "first", "then"), "night")
    headings = {"minutes": "limit"}
    names = [name for name in rule_type.__struct_fields__ if name not in ("weight", "name")]
    kind = rule_type.__struct_config__.tag
    rules = f"rule,{','.join(headings.get(name, name) for name in names)}\n{kind},{','.join(map(cells.get, names))}\n"
    [rule] = import_task(project, rules=rules, settings=NO_PACK)["rules"]
    assert (rule["kind"], rule.keys()) == (kind, {"kind", *names})


def test_filters_wishes_and_notes(project):
    task = import_task(
        project,
        unavailability="name,days,shifts,from,to\nAna,Sat-Mon,N,,\nBen,,,2027-01-05,2027-01-06\n",
        premiums="name,percent,shifts,days,date\nNights,30%,night,,\nSundays,0.6,,Sundays,\nFeast,100,,,6 Jan 2027\n",
        wishes="name,wish,date,shift,penalty\nAna,off,2027-01-06,,\nBen,work,2027-01-07,D,5\n",
        notes="name,note\n,Twelve beds.\nCleo,A student.\n,No lift.\n",
    )
    assert task["staff"][0]["unavailable_shifts"] == [{"shifts": ["night"], "weekdays": ["Mon", "Sat", "Sun"]}]
    assert task["staff"][1]["unavailable"] == [format_date(5), format_date(6)]
    assert task["premiums"] == [
        {"percent": 30, "shifts": ["night"]},
        {"percent": 60, "weekdays": ["Sun"]},
        {"percent": 100, "dates": [format_date(6)]},
    ]
    assert [tuple(wish.values()) for wish in task["wishes"]] == [
        ("against", "Ana", format_date(6), "day", 2000),
        ("against", "Ana", format_date(6), "night", 2000),
        ("for", "Ben", format_date(7), "day", 500),
    ]
    assert (task["notes"], task["staff"][2]["notes"]) == ("Twelve beds. No lift.", "A student.")


@pytest.mark.parametrize(
    ("tables", "expected_days"),
    [
        ({"leave": "name,from\nAna,05/01/2027\nAna,25/01/2027"}, [5]),
        ({"leave": "name,from\nAna,01/05/2027\nAna,01/25/2027"}, [5]),
        ({"leave": "name,from\nAna,01/05/2027\nAna,25/01/2027"}, []),
        ({"leave": "name,from\nAna,Tue 01/05/2027"}, [5]),
        ({"leave": "name,from,to\nAna,01/05/2027,01/06/2027"}, [5, 6]),
        ({"leave": "name,from\nAna,01/05/2027", "settings": "date order,month first"}, [5]),
        ({"leave": "name,from\nAna,01/05/2027", "settings": "date order,dd/mm/yyyy"}, []),
        ({"leave": "name,from\nAna,05/01/2027", "roster": "name,04/01/2027,05/01/2027\nBen,D,D"}, [5]),
        ({"leave": "name,from\nAna,01/05/2027", "roster": "name,01/04/2027,01/05/2027\nBen,D,D"}, [5]),
    ],
)
def test_date_order_evidence(project, tables, expected_days):
    assert import_task(project, **tables)["staff"][0].get("leave", []) == list(map(format_date, expected_days))


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"staff": None}, "there is no staff table"),
        ({"misc": "a,b\n1,2"}, "misc.csv: the name must say which table this is"),
        ({"staff": "name,pay\n"}, "staff.csv: there is no row below the header"),
        (replace_text("staff", "skills", "skils"), "staff.csv: row 1, column 4: unknown column 'skils'; did you mean"),
        (replace_text("staff", "hours a week", "wage"), "staff.csv: row 1, column 3: 'wage' and 'hourly pay' both"),
        (replace_text("staff", "12.25", "twelve"), "staff.csv: row 3, column 2: 'twelve' is not a number"),
        (replace_text("staff", "12.25", "1225"), "staff.csv: row 3, column 2: '1225' is above 1,000"),
        (replace_text("staff", "12.25", "12.250"), "staff.csv: row 3, column 2: '12.250' has either a thousands"),
        (replace_text("staff", "Cleo,11,22.5,", "Cleo,11,50,22,"), "staff.csv: row 4, column 5: more cells than"),
        (replace_text("staff", "22.5", "0.6"), "staff.csv: row 4, column 3: '0.6' is not the hours of one week"),
        (replace_text("staff", "Ben,", "Assistants\nBen,"), "staff.csv: row 3, column 2: expected a value for 'hourly"),
        (replace_text("staff", "Ben", "ANA"), "staff.csv: row 3, column 1: 'ANA' is already in staff.csv: row 2"),
        (replace_text("staff", "Ben", "B\u202een"), "staff.csv: row 3, column 1: 'B\\u202een' has the control"),
        (replace_text("staff", '"nurse, senior"', '"nurse'), "staff.csv: row 2, column 4: the opening quote"),
        (replace_text("shifts", "19:00", "25:00"), "shifts.csv: row 3, column 3: '25:00' is not a clock time"),
        (replace_text("shifts", "19:30,60", "19:30,0.5"), "shifts.csv: row 2, column 5: '0.5' could be hours or"),
        (replace_text("shifts", "19:30,60", "07:30,60"), "shifts.csv: row 2, column 5: a break of 60 minutes"),
        (replace_text("shifts", ",N,", ",D,"), "shifts.csv: row 3, column 2: 'D' already stands for the shift 'day'"),
        (replace_text("demand", "night", "nihgt"), "demand.csv: row 3, column 1: unknown shift 'nihgt'; did you"),
        (replace_text("demand", "0 to 1", "2027-04-03"), "demand.csv: row 3, column 2: '2027-04-03' is a date"),
        (replace_text("demand", "0 to 1", "2-1"), "demand.csv: row 3, column 2: the count, 2, is above the maximum"),
        (replace_text("demand", "night", "day"), "demand.csv: row 3, column 2: 'day' on 2027-01-04 already has"),
        ({"demand": "shift,count,porter\nday,2,1"}, "demand.csv: row 2, column 3: this number is under 'porter'"),
        ({"demand": "shift,count,senior\nday,1,2"}, "demand.csv: row 2, column 3: 2 with this skill is more than"),
        (replace_text("roster", "Ben,N", "Ben,X"), "roster.csv: row 3, column 2: unknown shift 'X'"),
        (replace_text("roster", "Ben,", "Benn,"), "roster.csv: row 3, column 1: unknown worker 'Benn'"),
        (replace_text("roster", "Ben,N", "Ben,D+N"), "roster.csv: row 3, column 2: 'Ben' has a second shift"),
        (replace_text("roster", "01-10", "01-11"), "roster.csv: 2027-01-10 is missing"),
        ({"roster": "name,Mon,Tue\nAna,D,D"}, "roster.csv: no row or column has dates with a year"),
        ({"roster": "name,04/01/2027\nAna,D"}, "roster.csv: row 1, column 2: '04/01/2027' could be 2027-01-04 or"),
        ({"roster": None}, "without a roster, add the settings `start` and `days`"),
        ({"history": "name,2026-12-01,2026-12-02\nAna,D,D"}, "history.csv: the history must end on 2027-01-03"),
        ({"history": "name,2027-01-01,2027-01-02\nAna,D,D"}, "history.csv: 2027-01-03 is missing"),
        ({"leave": "name,from\nAna,01/05/2027"}, "leave.csv: row 2, column 2: '01/05/2027' could be 2027-05-01 or"),
        (
            {"leave": "name,from\nAna,01/05/2027", "roster": "name,04/01/2027,05/01/2027\nBen,D,D"},
            "leave.csv: row 2, column 2: '01/05/2027' could be",
        ),
        ({"leave": "name,from\nAna,Wed 5 Jan 2027"}, "leave.csv: row 2, column 2: 'Wed 5 Jan 2027' is read as"),
        ({"leave": "name,from,to\nAna,6 Jan,5 Jan"}, "leave.csv: row 2, column 3: the last date, 2027-01-05, is"),
        ({"leave": "name,from,days\nAna,5 Jan,3"}, "leave.csv: row 2, column 3: a number of days is not read"),
        ({"leave": "Ana,5 Jan,6 Jan"}, "leave.csv: row 1: expected a header with the column 'name'"),
        ({"settings": "timezone,London"}, "settings.csv: row 1, column 2: unknown time zone 'London'"),
        ({"settings": "rule pak,uk"}, "settings.csv: row 1, column 1: unknown setting 'rule pak'; did you mean"),
        ({"settings": "rule pack,mars"}, "settings.csv: row 1, column 2: unknown rule pack 'mars'"),
        ({"settings": "end,2027-01-10\ndays,6"}, "settings.csv: row 2, column 2: this contradicts the dates"),
        ({"settings": "now,2027-02-01"}, "settings.csv: row 1, column 2: 2027-02-01T00:00 is after the last date"),
        ({"rules": "rule,limit\nmin rest,660"}, "rules.csv: row 2, column 2: a rest is in hours"),
        ({"rules": "rule,limit\ncomplete weekends,2"}, "rules.csv: row 2, column 2: 'complete weekends' takes no"),
        ({"rules": "rule,limit\nnot together,"}, "rules.csv: row 2: not_together requires `staff`"),
        ({"rules": "rule,limit,days\nmax hours in window,9,0"}, "rules.csv: row 2, column 3: expected `int` >= 1"),
        ({"premiums": "percent,days\n1.5,Sun"}, "premiums.csv: row 2, column 1: '1.5' may be a multiplier"),
        ({"wishes": "name,wish,date\nAna,work,5 Jan"}, "wishes.csv: row 2: a wish to work needs exactly one shift"),
        ({"agencies": "agency,price\nBen,100"}, "agencies.csv: row 2, column 1: 'Ben' is already in staff.csv"),
        (
            {
                "shifts": TABLES["shifts"] + "short,S,01:00,03:00,60\n",
                "roster": "name,2027-03-28\nAna,D",
                "settings": "time zone,Europe/London",
            },
            "shifts.csv: shifts: the short shift on 2027-03-28 has no working time",
        ),
    ],
    ids=lambda value: value[:50] if isinstance(value, str) else "",
)
def test_error_has_position(project, tables, message):
    result = run_import(project, **tables)
    assert (result.status, (project.root / "ward.json").exists()) == (2, False)
    assert message in result.err


def test_input_is_not_overwritten(project):
    run_import(project)
    (project.root / "link.json").hardlink_to(project.root / "staff.csv")
    for output in ("staff.csv", "link.json"):
        assert "this would overwrite staff.csv" in project.run_cli("import", ".", "--out", output).err
    assert (project.root / "staff.csv").read_text() == TABLES["staff"]


def write_workbook(project, **sheets):
    """A cell that is a pair has a value and a number format."""
    sheets = {
        "Staff": [["name", "hours"], ["Ana", (37.5 / 24, "[h]:mm")]],
        "Shifts": [
            ["shift", "start", "end", "break"],
            ["early", (7 / 24 - 1e-9, "hh:mm"), 0.625, (0.5 / 24, "h:mm")],
            ["late", (dt.time(16), "h:mm AM/PM"), (1, "hh:mm"), 30],
        ],
        "Demand": [["shift", "count"], ["early", 1]],
        "Rota": [["name", (dt.date(2027, 1, 4), "ddd d"), (dt.date(2027, 1, 5), "d-mmm")], ["Ana", "early", "AL"]],
        "Settings": [["now", (dt.datetime(2027, 1, 4, 14, 20), "dd/mm/yyyy hh:mm")]],
        "Premiums": [["percent", "date"], [(0.35, "0%"), 46392]],
    } | sheets
    with xlsxwriter.Workbook(project.root / "ward.xlsx") as workbook:
        for name, rows in sheets.items():
            sheet = workbook.add_worksheet(name)
            sheet.merge_range("B1:E1", name)
            for row_index, row in enumerate(rows, 2):
                for column_index, cell in enumerate(row, 1):
                    value, number_format = cell if isinstance(cell, tuple) else (cell, "General")
                    sheet.write(row_index, column_index, value, workbook.add_format({"num_format": number_format}))
    return project.run_cli("import", "ward.xlsx", "--out", "ward.json")


def test_workbook_cell_types(project):
    """Times, durations, dates and percentages are stored as numbers, and each sheet has a merged title."""
    assert write_workbook(project).status == 0
    task = json.loads((project.root / "ward.json").read_text())
    assert [tuple(shift.values()) for shift in task["shifts"]] == [
        ("early", "07:00", "15:00", 30),
        ("late", "16:00", "00:00", 30),
    ]
    assert (task["staff"][0]["contract_minutes"], task["staff"][0]["leave"]) == (643, [format_date(5)])
    assert task["repair"]["now"] == "2027-01-04T14:20"
    assert task["premiums"] == [{"percent": 35, "dates": [format_date(5)]}]


def test_workbook_error_has_sheet(project):
    result = write_workbook(project, Demand=[["shift", "count"], ["early", "two"]])
    assert "ward.xlsx: sheet 'Demand', row 4, column 3: 'two' is not a whole number" in result.err


def test_template(project):
    """Both forms of the template give the same task, without a warning, and its roster is valid and costs nothing."""
    tasks = []
    for name, options, path in (("elm", [], "wards/elm.xlsx"), ("oak", ["--csv"], "wards/oak")):
        command = project.run_cli("init", "--ward", name, *options).out.splitlines()[-1]
        assert command.endswith(f"rota import {path} --out wards/{name}.json && rota build {name}")
        assert project.run_cli("init", "--ward", name, *options, "--json").json["written"] == []
        assert f'base = "wards/{name}.json"' in (project.root / "environments" / f"{name}.toml").read_text()
        summary = project.run_cli("import", path, "--out", "task.json", "--json").json
        assert summary["warnings"] == []
        assert summary["published"] == {"valid": True, "findings": [], "open_shifts": [], "soft_breaches": []}
        assert all(summary["counts"].values())
        tasks.append(json.loads((project.root / "task.json").read_text()))
    assert tasks[0] == tasks[1]
    project.write_file("roster.json", tasks[0]["repair"]["published"])
    assert project.run_cli("check", "task.json", "roster.json", "--json").json["cost"] == 0


@pytest.mark.parametrize("options", [["--ward", "../elm"], ["--ward", "ward-repair"], ["--csv"]])
def test_invalid_template_options(project, options):
    assert project.run_cli("init", *options).status == 2
    assert [path for path in project.root.parent.rglob("*") if path.is_file()] == []
