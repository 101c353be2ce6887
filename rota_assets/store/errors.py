"""The errors of reading and writing a store."""

from ..core.errors import InputError


class DamagedVersionError(InputError):
    """A file of a version is missing, or differs from what was frozen."""


class WithdrawnError(InputError):
    """The version was withdrawn. `allow_withdrawn=True` still loads it."""


class StoreError(InputError):
    """A request to a remote store failed, or the store lacks a required feature."""


class UnreachableError(StoreError):
    """The store is offline: DNS or connection failure, timeout, or a forked process. Only this permits cached pins."""
