"""List a store's environments and versions, and resolve pins."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, NoReturn
from urllib.parse import urlsplit
from urllib.request import url2pathname

import msgspec

from ..core.canonical import hash_bytes
from ..core.errors import InputError, describe_unknown
from .errors import DamagedVersionError, UnreachableError, WithdrawnError
from .format import FORMAT, Audit, Entry, Withdrawal
from .local_storage import LocalStorage
from .pins import NAME_PATTERN, Pin
from .private_directory import PrivateDirectory, restrict_to_owner
from .storage import Storage

_CACHE_KEY_LENGTH = 16


class Listing(NamedTuple):
    """An environment's readable entries, and an error for each damaged one."""

    entries: list[Entry]
    errors: list[DamagedVersionError]
    next_number: int


class Store:
    """The store at `location`, a URL or a path relative to `project`. The default is `ROTA_STORE`, or `store/`."""

    def __init__(self, location: str | os.PathLike[str] | None = None, project: Path = Path()) -> None:
        address = os.fspath(location or os.environ.get("ROTA_STORE") or "store")
        if address.startswith("file://"):
            address = url2pathname(urlsplit(address).path)
        self.storage: Storage
        self.mirror: LocalStorage | None = None  # a consumer's local copies of a remote store's files
        if "://" in address:
            from .object_storage import ObjectStorage

            self.storage = ObjectStorage(address)
            self.mirror = _open_cache(self.storage.get_location())
        else:
            self.storage = LocalStorage(project / Path(address).expanduser())

    def list_environments(self) -> list[str]:
        """Return the name of each environment that has a version."""
        return [
            name
            for name in self.storage.list_names()
            if NAME_PATTERN.fullmatch(name) and _list_numbers(self.storage, name)
        ]

    def list_versions(self, name: str) -> Listing:
        """Return the versions of the environment `name`."""
        numbers, entries, errors = _list_numbers(self.storage, name), [], []
        for number in numbers:
            try:
                entries.append(_read_entry(self.storage, name, number))
            except DamagedVersionError as error:
                errors.append(error)
        return Listing(entries, errors, max(numbers, default=0) + 1)

    def read_withdrawal(self, entry: Entry) -> Withdrawal | None:
        """Return the withdrawal of `entry`, if any."""
        return _read_withdrawal(self.storage, entry)

    def read_audits(self, entry: Entry, max_count: int) -> list[Audit]:
        """Return up to `max_count` audits of `entry`, newest first. Unreadable files are skipped."""
        directory, audits = get_audit_directory(entry), []
        for name in self.storage.list_names(directory)[::-1][:max_count]:
            with suppress(msgspec.MsgspecError, UnicodeDecodeError):
                audits.append(msgspec.json.decode(self.storage.read_file(f"{directory}/{name}") or b"", type=Audit))
        return audits

    def find_latest(self, name: str) -> Entry | None:
        """Return the last build's version of `name` or, if that is withdrawn, the newest one that is not."""
        pointer = self.storage.read_file(f"{name}/latest")
        numbers = _list_numbers(self.storage, name)
        if pointer is not None:
            if not pointer.strip().isdigit() or int(pointer) not in numbers:
                pointer_location = self.storage.get_location(f"{name}/latest")
                raise DamagedVersionError(f"{pointer_location} names no version; build again to set it")
            numbers.append(int(pointer))
        entries = (_read_entry(self.storage, name, number) for number in reversed(numbers))
        return next((entry for entry in entries if not self.read_withdrawal(entry)), None)

    def resolve_pin(self, text: str, *, allow_withdrawn: bool = False) -> Entry:
        """Return the entry that the pin `text` names. A withdrawn one raises, unless `allow_withdrawn` is set."""
        pin = Pin.parse_text(text)
        try:
            entry = (self.find_latest(pin.name) if pin.latest else _find_entry(self.storage, pin)) or self._reject_pin(
                pin, text
            )
            withdrawal = self.read_withdrawal(entry)
        except UnreachableError:
            # Only a digest is immutable, so only a pin with one is resolved from the local cache.
            if not (self.mirror and pin.digest and (cached_entry := _find_entry(self.mirror, pin))):
                raise
            entry, withdrawal = cached_entry, _read_withdrawal(self.mirror, cached_entry)
        else:
            if self.mirror:
                copy_entry(self.mirror, entry, withdrawal)
        if withdrawal and not allow_withdrawn:
            raise WithdrawnError(f"{entry.name}@{entry.number} was withdrawn: {withdrawal.reason}")
        return entry

    def _reject_pin(self, pin: Pin, text: str) -> NoReturn:
        entries = self.list_versions(pin.name).entries
        if not entries:
            raise InputError(
                f"{self.storage.get_location()}: {describe_unknown('environment', pin.name, self.list_environments())}"
            )
        if pin.latest:
            reasons = (withdrawal.reason for withdrawal in map(self.read_withdrawal, entries[-3:]) if withdrawal)
            raise WithdrawnError(f"every version of {pin.name} was withdrawn: {'; '.join(reasons)}")
        cause = (
            "is not in the store" if pin.number is not None or pin.digest else "names no version, so it is not a pin"
        )
        choices = "".join(f"\n  {entry.pin}" for entry in entries[-20:])
        raise InputError(f"{text} {cause}. Choose from:{choices}\n  {pin.name}@latest")


def copy_entry(target: Storage, entry: Entry, withdrawal: Withdrawal | None) -> None:
    """Write `entry`, and its `withdrawal` if it has one, to `target`, which holds a copy of their store."""
    target.write_file(get_entry_path(entry.name, entry.number), msgspec.json.encode(entry))
    if withdrawal:
        target.write_file(get_withdrawal_path(entry), msgspec.json.encode(withdrawal))


def get_entry_path(name: str, number: int) -> str:
    """Return the path of the entry of version `number` of `name`."""
    return f"{name}/versions/{number}.json"


def get_audit_directory(entry: Entry) -> str:
    """Return the directory of the audits of `entry`."""
    return f"{entry.name}/audits/{entry.number}"


def get_withdrawal_path(entry: Entry) -> str:
    """Return the path of the withdrawal of `entry`."""
    return f"{entry.name}/withdrawn/{entry.number}.json"


def _open_cache(url: str) -> LocalStorage:
    """The cache of the store at `url`. Other stores' caches are made private too, as they may never be opened again."""
    cache_root = Path(os.environ.get("ROTA_CACHE") or Path.home() / ".cache" / "rota-assets")
    # ROTA_CACHE itself keeps its permissions: it may be a directory that other users or programs share.
    for versions_directory in cache_root.glob(f"{'[0-9a-f]' * _CACHE_KEY_LENGTH}/*/versions"):
        with suppress(OSError):
            restrict_to_owner(versions_directory.parents[1])
    return PrivateDirectory(cache_root / hash_bytes(url.encode())[:_CACHE_KEY_LENGTH])


def _list_numbers(storage: Storage, name: str) -> list[int]:
    stems = (file.removesuffix(".json") for file in storage.list_names(f"{name}/versions") if file.endswith(".json"))
    return sorted(int(stem) for stem in stems if stem.isdecimal())


def _find_entry(storage: Storage, pin: Pin) -> Entry | None:
    """A damaged entry raises only if no other entry matches."""
    numbers = [
        number
        for number in _list_numbers(storage, pin.name)
        if pin.number == number or (pin.number is None and pin.digest)
    ]
    last_error = None
    for number in reversed(numbers):
        try:
            entry = _read_entry(storage, pin.name, number)
        except DamagedVersionError as error:
            last_error = error
        else:
            if entry.digest.startswith(pin.digest or ""):
                return entry
    if last_error:
        raise last_error
    return None


def _read_entry(storage: Storage, name: str, number: int) -> Entry:
    path = get_entry_path(name, number)
    try:
        fields = msgspec.json.decode(storage.read_file(path) or b"", type=dict[str, object])
        if isinstance(stored_format := fields.get("format"), int) and stored_format > FORMAT:
            raise InputError(
                f"{storage.get_location(path)} is in stored format {stored_format}; upgrade rota-assets to read it"
            )
        entry = msgspec.convert(fields, Entry)
    except (msgspec.MsgspecError, UnicodeDecodeError) as error:
        raise DamagedVersionError(f"{storage.get_location(path)} is damaged: {error}") from None
    if (entry.name, entry.number) != (name, number) or entry.format < 1 or not NAME_PATTERN.fullmatch(entry.folder):
        raise DamagedVersionError(f"{storage.get_location(path)} is damaged: it is not the entry of {name}@{number}")
    return entry


def _read_withdrawal(storage: Storage, entry: Entry) -> Withdrawal | None:
    if (data := storage.read_file(get_withdrawal_path(entry))) is None:
        return None
    try:
        return msgspec.json.decode(data, type=Withdrawal)
    except msgspec.MsgspecError, UnicodeDecodeError:
        return Withdrawal(f"the reason in {storage.get_location(get_withdrawal_path(entry))} is unreadable", "")
