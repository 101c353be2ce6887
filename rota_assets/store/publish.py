"""Write to a store: a new version, the `latest` pointer, withdrawals and audit records."""

import datetime as dt
from collections.abc import Iterable
from contextlib import suppress
from secrets import token_hex

import msgspec

from ..core.canonical import encode_canonical_json, hash_bytes, hash_content
from ..core.errors import RotaError
from .errors import StoreError
from .format import MANIFEST, Audit, Entry, Manifest, Withdrawal
from .store import Store, get_audit_directory, get_entry_path, get_withdrawal_path
from .version import Version


def publish_version(
    store: Store, name: str, manifest: Manifest, files: Iterable[tuple[str, bytes]]
) -> tuple[Entry, bool]:
    """Return the entry of the version with this content, and whether it is new.

    Parameters
    ----------
    store, name
        The store, and the environment in it.
    manifest
        The manifest, without file hashes.
    files
        The path and content of each other file. It is consumed only if no version has this digest yet.
    """
    digest = hash_content(manifest.identity)
    if entry := reuse_version(store, name, digest):
        return entry, False

    # The directory is unique, because a concurrent build of the same digest may have other tied rosters.
    directory = f"{digest[:12]}-{token_hex(4)}"
    directory_path = f"{name}/data/{directory}"
    try:
        hashes: dict[str, str] = {}
        for path, data in files:
            store.storage.write_file(f"{directory_path}/{path}", data)
            if not hashes:
                _require_conditional_writes(store, f"{directory_path}/{path}", data)
            hashes[path] = hash_bytes(data)
        manifest_bytes = encode_canonical_json(msgspec.structs.replace(manifest, files=hashes))
        store.storage.write_file(f"{directory_path}/{MANIFEST}", manifest_bytes)
    except BaseException:
        with suppress(StoreError):
            store.storage.remove_tree(directory_path)
        raise

    # From here on a failure keeps the directory, because a failed write may still have created the entry.
    while True:
        entries, _, number = store.list_versions(name)
        if entry := next((existing for existing in entries if existing.digest == digest), None):
            break
        entry = Entry(
            manifest.format, name, number, digest, sum(manifest.splits.values()), directory, hash_bytes(manifest_bytes)
        )
        if store.storage.create_file(get_entry_path(name, number), encode_canonical_json(entry)):
            break
    if entry.folder != directory:
        store.storage.remove_tree(directory_path)
    _set_latest(store, entry)
    return entry, entry.folder == directory


def _require_conditional_writes(store: Store, existing_path: str, data: bytes) -> None:
    """Create an existing file again, which must fail. Its content is unchanged, so no probe file needs deleting."""
    if store.storage.create_file(existing_path, data):
        raise StoreError(
            f"{store.storage.get_location()}: the server ignores create-if-absent writes (If-None-Match), so "
            "concurrent builds could overwrite each other's versions. Nothing was published; use a server that "
            "supports them"
        )


def reuse_version(store: Store, name: str, digest: str) -> Entry | None:
    """If `name` has a version with `digest` in `store`, verify its files, point `latest` at it and return it."""
    for entry in store.list_versions(name).entries:
        if entry.digest == digest:
            Version(store, entry).check_files()
            _set_latest(store, entry)
            return entry
    return None


def _set_latest(store: Store, entry: Entry) -> None:
    if withdrawal := store.read_withdrawal(entry):
        raise RotaError(f"the build reproduces {entry.name}@{entry.number}, which was withdrawn: {withdrawal.reason}")
    path, pointer = f"{entry.name}/latest", b"%d\n" % entry.number
    if store.storage.read_file(path) != pointer:
        store.storage.write_file(path, pointer)


def withdraw_version(store: Store, entry: Entry, reason: str) -> None:
    """Mark `entry` in `store` as withdrawn for `reason`."""
    store.storage.write_file(get_withdrawal_path(entry), encode_canonical_json(Withdrawal(reason, get_timestamp())))


def record_audit(store: Store, entry: Entry, audit: Audit) -> None:
    """Store the result `audit` beside `entry` in `store`."""
    path = f"{get_audit_directory(entry)}/{get_timestamp().replace(':', '')}-{token_hex(4)}.json"
    store.storage.write_file(path, encode_canonical_json(audit))


def get_timestamp() -> str:
    """Return the current UTC time in ISO 8601."""
    return dt.datetime.now(dt.UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
