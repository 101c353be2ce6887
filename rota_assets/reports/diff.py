"""Report why one version differs from another, in which tasks, and whether their scores can be compared."""

import heapq
from collections import Counter
from collections.abc import Iterator
from enum import StrEnum, auto
from itertools import groupby
from typing import Any

import msgspec
from msgspec import Struct

from ..store.format import IDENTIFYING_COLUMNS
from ..store.version import Version
from .card import flatten_settings
from .comparability import SettingChange, describe_incompatibility, diff_values, find_setting_changes
from .document import Document, Section, Table

_MAX_EXAMPLES = 20
_NO_SHARED_TASK = "they share no task with the same reference values, so their means measure different things."
# The stored names of the build inputs that are not listed as reasons. The store's location affects no content, and the
# values of the others are listed in place of their hashes.
_UNLISTED_INPUTS = {
    "the spec's family, salt or generator",
    "the spec's splits",
    "the spec's solver settings",
    "the spec's scoring",
    "the spec's checks",
    "the spec's play settings",
    "the OR-Tools version",
    "the store's location",
}


class TaskChange(StrEnum):
    """How a task differs between two versions."""

    SAME = auto()
    ADDED = auto()
    REMOVED = auto()
    MOVED = auto()
    TASK_CHANGED = auto()
    REFERENCE_CHANGED = auto()


_DESCRIPTIONS = {
    TaskChange.SAME: "the same task, with the same reference values",
    TaskChange.ADDED: "only in the second",
    TaskChange.REMOVED: "only in the first",
    TaskChange.MOVED: "in another split",
    TaskChange.TASK_CHANGED: "the same id, but another task",
    TaskChange.REFERENCE_CHANGED: "the same task, with other reference values",
}


class Diff(Struct):
    """The result of `rota diff`."""

    first: str
    second: str
    comparable: bool  # on every split
    comparable_splits: list[str]
    verdict: str
    reasons: list[dict[str, str]]  # each has the keys what, first and second
    tasks: dict[str, int]  # by `TaskChange`
    splits: dict[str, dict[str, int]]
    examples: dict[str, list[dict[str, str]]]  # the first few tasks of each `TaskChange`

    def build_document(self) -> Document:
        """Return the diff as a document for the terminal or a page."""
        reasons = Table(("what", "first", "second"), [list(reason.values()) for reason in self.reasons])
        count_rows = [
            [change.value, *(f"{counts[change]:,}" for counts in self.splits.values()), description]
            for change, description in _DESCRIPTIONS.items()
            if self.tasks[change]
        ]
        examples = [(change, task["task"], task["detail"]) for change, tasks in self.examples.items() for task in tasks]
        sections = [
            Section("Can their scores be compared?", [self.verdict]),
            Section("Why the second exists", [reasons if self.reasons else "Nothing that went into them differs."]),
            Section("Tasks", [Table(("", *self.splits, "meaning"), count_rows)]),
        ]
        if examples:
            title = f"Tasks that differ (up to {_MAX_EXAMPLES} of each kind)"
            sections.append(
                Section(title, [Table(("", "task", "detail"), examples)], in_terminal=len(examples) <= _MAX_EXAMPLES)
            )
        names = [pin.partition("+")[0] for pin in (self.first, self.second)]
        return Document(" against ".join(names), f"{self.first} → {self.second}", sections)


def diff_versions(first: Version, second: Version) -> Diff:
    """Compare the versions `first` and `second`, which may be in different stored formats."""
    split_counts = {split: Counter[TaskChange]() for split in first.manifest.splits | second.manifest.splits}
    total_counts = Counter[TaskChange]()
    examples: dict[str, list[dict[str, str]]] = {}
    for change, rows, detail in _compare_tasks(first, second):
        total_counts[change] += 1
        for split in {row["split"] for row in rows}:
            split_counts[split][change] += 1
        if change is not TaskChange.SAME and total_counts[change] <= _MAX_EXAMPLES:
            examples.setdefault(change.value, []).append({"task": rows[0]["task_id"], "detail": detail})

    setting_changes = find_setting_changes(first, second)
    incompatibility = describe_incompatibility(setting_changes) if total_counts[TaskChange.SAME] else _NO_SHARED_TASK
    equal_splits = [split for split, counts in split_counts.items() if set(counts) == {TaskChange.SAME}]
    comparable_splits = [] if incompatibility else equal_splits
    return Diff(
        first.entry.pin,
        second.entry.pin,
        len(comparable_splits) == len(split_counts),
        comparable_splits,
        f"No: {incompatibility}" if incompatibility else _describe_verdict(split_counts, comparable_splits),
        _list_reasons(first, second, setting_changes),
        {change.value: total_counts[change] for change in TaskChange},
        {split: {change.value: counts[change] for change in TaskChange} for split, counts in split_counts.items()},
        examples,
    )


def _compare_tasks(first: Version, second: Version) -> Iterator[tuple[TaskChange, list[dict[str, Any]], str]]:
    """Both versions are sorted by id, so a merge reads them in bounded memory."""
    old_rows = ((TaskChange.REMOVED, row) for row in first.iterate_rows())
    new_rows = ((TaskChange.ADDED, row) for row in second.iterate_rows())
    merged = heapq.merge(old_rows, new_rows, key=lambda item: item[1]["task_id"])
    for _, group in groupby(merged, lambda item: item[1]["task_id"]):
        (change, old), *others = group
        if not others:
            yield change, [old], old["split"]
            continue
        new = others[0][1]
        columns = [name for name in IDENTIFYING_COLUMNS if name in old.keys() & new.keys() and old[name] != new[name]]
        if "task" in columns:
            change = TaskChange.TASK_CHANGED
        elif columns:
            change = TaskChange.MOVED if columns == ["split"] else TaskChange.REFERENCE_CHANGED
        else:
            change = TaskChange.SAME
        details = [
            _describe_task_change(old[name], new[name]) if name == "task" else f"{name} {old[name]} → {new[name]}"
            for name in columns
        ]
        yield change, [old, new], "; ".join(filter(None, details))


def _describe_task_change(old_text: str, new_text: str) -> str:
    """Name the fields that differ between two stored tasks, with the differing fields of the staff."""
    old, new = msgspec.json.decode(old_text), msgspec.json.decode(new_text)
    names = _list_changed_keys(old, new)
    if "staff" in names and len(old["staff"]) == len(new["staff"]):
        keys = {key for pair in zip(old["staff"], new["staff"], strict=True) for key in _list_changed_keys(*pair)}
        names[names.index("staff")] = f"staff ({', '.join(sorted(keys))})"
    return f"differs in {', '.join(names)}" if names else ""


def _list_changed_keys(old: dict[str, Any], new: dict[str, Any]) -> list[str]:
    return [key for key in old | new if old.get(key) != new.get(key)]


def _describe_verdict(split_counts: dict[str, Counter[TaskChange]], comparable_splits: list[str]) -> str:
    if len(comparable_splits) == len(split_counts):
        return "Yes: they have the same tasks, reference values, prompts and scoring."
    parts = [f"on {split}, yes" for split in comparable_splits]
    parts += [
        f"on {split}, only task by task, over the {counts[TaskChange.SAME]:,} that are the same"
        if counts[TaskChange.SAME]
        else f"on {split}, no"
        for split, counts in split_counts.items()
        if split not in comparable_splits
    ]
    return f"In part: {'; '.join(parts)}."


def _list_reasons(first: Version, second: Version, setting_changes: list[SettingChange]) -> list[dict[str, str]]:
    # A solver setting that only one release has says nothing that the package's version does not.
    solver_keys = first.manifest.provenance.solver.keys() & second.manifest.provenance.solver.keys()
    reasons = diff_values(_flatten_provenance(first, solver_keys), _flatten_provenance(second, solver_keys))
    for name, _, values in setting_changes:
        if values and f"spec.{name}" not in reasons:
            reasons[name] = values
    return [{"what": name, "first": old, "second": new} for name, (old, new) in reasons.items()]


def _flatten_provenance(version: Version, solver_keys: set[str]) -> dict[str, str]:
    provenance = version.manifest.provenance
    values = {
        "format": version.entry.format,
        "generator_version": version.identity.generator_version,
        "model_version": provenance.model_version,
        "spec": {key: value for key, value in provenance.spec.items() if key != "automation"},
        "solver": {key: value for key, value in provenance.solver.items() if key in solver_keys},
        "package": provenance.package_version,
    }
    inputs = {name: value for name, value in provenance.inputs.items() if name not in _UNLISTED_INPUTS}
    return flatten_settings(values | inputs)
