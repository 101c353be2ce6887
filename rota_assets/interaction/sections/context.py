"""What every section of a prompt reads."""

import datetime as dt

from ...core.limits import MAX_STAFF
from ...verifier.inspection import Inspector
from ...world.features import list_features
from ..date_format import ISO_FORMAT, DateFormat
from ..history_summary import summarize_history
from ..wording import Wording


class PromptContext:
    """The task of `inspector`, its features and the summary of its history, with the `wording` to describe them."""

    def __init__(self, inspector: Inspector, wording: Wording) -> None:
        self.inspector, self.task, self.timetable = inspector, inspector.task, inspector.timetable
        self.features = list_features(inspector.task)
        self.conditions = self.features | _list_conditions(inspector)
        self.render = wording.bind_conditions(self.conditions)
        self.history = summarize_history(inspector)
        days = range(-self.history.listed_day_count, self.task.days)
        dates = (self.task.start + dt.timedelta(days=day) for day in days)
        self.date_format = DateFormat(dates) if wording.is_compact else ISO_FORMAT

    def render_for_features(self, keys_by_feature: dict[str, str]) -> list[str]:
        """Return the sentence of each key in `keys_by_feature` whose feature the task has."""
        return [self.render(key) for feature, key in keys_by_feature.items() if feature in self.features]


def _list_conditions(inspector: Inspector) -> set[str]:
    """Return the conditions of clauses, other than features, that the task of `inspector` meets."""
    task = inspector.task
    conditions = {
        "started": any(slot.started for slot in inspector.timetable.get_slots(0, 1)),
        "absences": any(person.unavailable for person in task.staff),
        "requires": any(row.requires for row in task.demand),
        "at_least": any(row.at_least for row in task.demand),
        "no_maximum": any(row.capacity == MAX_STAFF for row in task.demand),
    }
    return {name for name, is_met in conditions.items() if is_met}
