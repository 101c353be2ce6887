"""A small ward as CSV tables, and `rota import` on variations of it."""

import json

TABLES = {
    "staff": """name,hourly pay,hours a week,skills
Ana,18.50,37.5,"nurse, senior"
Ben,12.25,30,nurse
Cleo,11,22.5,
""",
    "shifts": "shift,code,start,end,break\nday,D,07:00,19:30,60\nnight,N,19:00,07:30,60\n",
    "demand": "shift,count\nday,1\nnight,0 to 1\n",
    "roster": """name,2027-01-04,2027-01-05,2027-01-06,2027-01-07,2027-01-08,2027-01-09,2027-01-10
Ana,D,D,,,D,,
Ben,N,,,D,,,D
Cleo,,,D,,,D,
""",
}


def run_import(project, **tables):
    """Import `TABLES` with `tables` replaced, or removed if they are None."""
    paths = [
        project.write_file(f"{name}.csv", text).name for name, text in (TABLES | tables).items() if text is not None
    ]
    return project.run_cli("import", *paths, "--out", "ward.json")


def import_task(project, **tables):
    """Return the task file that `run_import` writes."""
    result = run_import(project, **tables)
    assert result.status == 0, result.err
    return json.loads((project.root / "ward.json").read_text())


def replace_text(table, old, new):
    assert old in TABLES[table]
    return {table: TABLES[table].replace(old, new)}
