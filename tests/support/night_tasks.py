"""Tasks with one shift a day, for tests of the weekly rest."""

from rota_assets.parsing.task_file import parse_task


def build_night_task(day_count, rules, times=("23:00", "07:30"), start="2027-01-04", timezone="UTC"):
    """Return a task with one shift a day. `rules` bind Ana alone, and Ben, who costs more, can work any date."""
    return parse_task(
        {
            "id": "nights",
            "start": start,
            "days": day_count,
            "timezone": timezone,
            "shifts": [{"id": "N", "start": times[0], "end": times[1]}],
            "staff": [{"id": "Ana", "wage": 60}, {"id": "Ben", "wage": 90}],
            "demand": [{"shift": "N", "count": 1}],
            "rules": [rule | {"staff": ["Ana"]} for rule in rules],
        }
    )


def build_roster(task, ana_works):
    """Return the roster of `task` in which Ana works the dates that `ana_works` marks, and Ben the others."""
    return {str(date): {"N": ["Ana" if works else "Ben"]} for date, works in zip(task.dates, ana_works, strict=True)}
