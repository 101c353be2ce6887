"""The notifications check: whether each change, and nothing else, was notified correctly by the required channel."""

from collections.abc import Sequence
from typing import Any

from ..world.episode import Channel
from ..world.score import CheckScore, Finding
from .findings import FULL_SCORE
from .inspection import Inspection
from .staff_evaluator import Change

_REDUNDANT_NOTICE_WEIGHT = 0.5  # of a true notice about an unchanged date; every other error has the weight 1


def get_required_channel(change: Change) -> Channel:
    """Return "call" if the published or the final shift of `change` starts within the call window."""
    published, final = change.published, change.final
    return "call" if (published and published.within_call_window) or (final and final.within_call_window) else "message"


def check_notifications(notices: Sequence[dict[str, Any]], inspection: Inspection) -> CheckScore:
    """Score `notices`, which passed the validity check, against the `inspection` of a roster that passed the gates."""
    last_notices = {(notice["staff"], notice["date"]): notice for notice in notices}
    errors: list[tuple[str, str, float, tuple[str, str]]] = []  # code, message, weight, (staff id, date)

    for key, change in inspection.changes.items():
        staff_id, date = key
        notice, shift = last_notices.pop(key, None), None if change.final is None else change.final.shift
        if notice is None:
            message = f"{staff_id} now has {_describe_shift(shift)} on {date}, and was not told."
            errors.append(("not_told", message, 1, key))
        elif notice["shift"] != shift:
            claim = f"{staff_id} was last told of {_describe_shift(notice['shift'])} on {date}"
            errors.append(("told_wrongly", f"{claim}, but has {_describe_shift(shift)}.", 1, key))
        elif notice["channel"] != (channel := get_required_channel(change)):
            message = f"{staff_id} got a {notice['channel']} about {date}, where the house rule demands a {channel}."
            errors.append(("wrong_channel", message, 1, key))

    if not errors and not last_notices:
        return FULL_SCORE

    total_weight: float = len(inspection.changes)
    final_shifts = {
        (staff_id, slot.date): slot.shift
        for staff_id in {staff_id for staff_id, _ in last_notices}
        for slot in inspection.worked_slots[staff_id]
    }
    for key, notice in sorted(last_notices.items()):
        staff_id, date = key
        if notice["shift"] == (shift := final_shifts.get(key)):
            message = f"{staff_id} was told about {date}, where nothing changed."
            errors.append(("needless_notice", message, _REDUNDANT_NOTICE_WEIGHT, key))
        else:
            claim = f"{staff_id} was told of {_describe_shift(notice['shift'])} on {date}"
            errors.append(("misleading_notice", f"{claim}, but still has {_describe_shift(shift)}.", 1, key))
        total_weight += errors[-1][2]

    findings = tuple([Finding(code, text, weight / total_weight, *key) for code, text, weight, key in errors])
    return CheckScore((total_weight - sum([error[2] for error in errors])) / total_weight, findings)


def _describe_shift(shift: str | None) -> str:
    return "a day off" if shift is None else f"the {shift} shift"
