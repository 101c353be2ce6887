"""Commands that inspect and maintain a store: `list`, `audit` and `withdraw`."""

from contextlib import closing
from typing import Annotated

from cyclopts import Parameter, validators

from ..core.errors import InputError, RotaError
from ..store.errors import DamagedVersionError
from ..store.format import AUDIT_SAMPLE
from .options import JsonOption, StoreOption
from .output import print_result, print_to_stderr


def list_versions(*, store: StoreOption = None, as_json: JsonOption = False) -> int:
    """List the versions in the store, with their pins."""
    from ..store.store import Store

    version_store, rows, lines, errors = Store(store), [], [], []
    for name in version_store.list_environments():
        entries, entry_errors, _ = version_store.list_versions(name)
        errors += entry_errors
        try:
            latest = version_store.find_latest(name)
        except DamagedVersionError as error:
            latest = None
            errors.append(error)
        for entry in entries:
            withdrawal = version_store.read_withdrawal(entry)
            fields = {key: getattr(entry, key) for key in ("name", "number", "digest", "tasks", "pin")}
            rows.append(fields | {"latest": entry == latest, "withdrawn": withdrawal.reason if withdrawal else None})
            note = f"  withdrawn: {withdrawal.reason}" if withdrawal else "  latest" if entry == latest else ""
            lines.append(f"{entry.pin}  {entry.tasks:,} tasks{note}")
    print_result(rows, lines, as_json)
    for message in dict.fromkeys(map(str, errors)):
        print_to_stderr(f"rota: {message}")
    if not (rows or errors or as_json):
        print_to_stderr(f"{version_store.storage.get_location()} contains no version; `rota build` creates one")
    return 1 if errors else 0


def run_audit(
    pin: str,
    /,
    *,
    sample: Annotated[int, Parameter(validator=validators.Number(gte=0))] = AUDIT_SAMPLE,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> int:
    """Check every hash of a version, verify every reference, and solve a sample again. It never repairs.

    Parameters
    ----------
    sample
        How many tasks to solve again.
    """
    from ..pipeline.audit import audit_version
    from ..pipeline.execution.workers import WorkerPool
    from ..store.store import Store

    version_store = Store(store)
    try:
        entry = version_store.resolve_pin(pin, allow_withdrawn=True)
    except DamagedVersionError as error:
        raise RotaError(str(error)) from None  # damage is a failed audit (status 1), not invalid input (2)
    with closing(WorkerPool()) as workers:
        result = audit_version(version_store, entry, workers, sample, print_to_stderr)
    for problem in result.problems:
        print_to_stderr(f"rota: {problem}")
    if not result.recorded:
        print_to_stderr("rota: the store is read-only, so this result is not recorded beside the version")
    lines = [
        result.pin,
        f"  {'passed' if result.passed else 'FAILED'}: {result.files_checked:,} files, "
        f"{result.references_verified:,} references, {result.solved_again} solved again",
        *(f"  not compared: {note}" for note in result.not_compared),
    ]
    print_result(result, lines, as_json)
    return 0 if result.passed else 1


def withdraw_pin(pin: str, /, *, reason: str, store: StoreOption = None, as_json: JsonOption = False) -> None:
    """Exclude a version from `latest`, and make loading it fail with the reason. Its data is kept."""
    from ..store.publish import withdraw_version
    from ..store.store import Store

    if not reason.strip():
        raise InputError("--reason must not be empty, because it is shown to everyone who loads this version")
    version_store = Store(store)
    entry = version_store.resolve_pin(pin, allow_withdrawn=True)
    withdraw_version(version_store, entry, reason)
    print_result({"pin": entry.pin, "withdrawn": reason}, [f"withdrew {entry.pin}"], as_json)
