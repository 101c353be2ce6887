"""The features that a task uses. A version's digest covers only the wording and probes of its tasks' features."""

from .task import Task

_STAFF_FEATURES = ("leave", "declines", "unavailable_shifts", "supernumerary")


def list_features(task: Task) -> set[str]:
    """Return the kind of `task` and the name of each optional part that it uses.

    A rule gives `rule.KIND`, and `rule.KIND.FIELD` for each of its kind's optional fields that is set.
    A soft rule also gives `rule.KIND.weight`.
    """
    optional = {
        "wishes": bool(task.wishes),
        "agencies": bool(task.agencies),
        "clock_times": task.shifts[0].minutes is None,
        "shift_lengths": task.shifts[0].minutes is not None,
        "clock_change": len(task.utc_offsets) > 1,
        "history": bool(task.history),
        "premiums": bool(task.premiums),
        "periods": bool(task.periods),
        "roles": any(shift.role for shift in task.shifts),
        "soft_rules": any(rule.weight is not None for rule in task.rules),
        "named_rules": any(rule.name for rule in task.rules),
        "max_count": any(row.max_count is not None for row in task.demand),
        "min_count": any(row.min_count for row in task.demand),
        "notes": bool(task.notes) or any(person.notes for person in task.staff),
        **{name: any(getattr(person, name) for person in task.staff) for name in _STAFF_FEATURES},
    }
    features = {task.kind.value, *(name for name, is_used in optional.items() if is_used)}
    for rule in task.rules:
        features.add(f"rule.{rule.kind}")
        features.update(
            f"rule.{rule.kind}.{name}" for name in rule.list_options() + ["weight"] * (rule.weight is not None)
        )
    return features
