"""The `Storage` protocol on S3, Google Cloud Storage or Azure."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar
from urllib.parse import urlsplit

from obstore.exceptions import AlreadyExistsError, BaseError
from obstore.store import from_url

from ..core.errors import InputError
from .errors import StoreError, UnreachableError
from .request_errors import describe_error, is_credential_failure, is_missing_bucket, is_network_failure

if TYPE_CHECKING:
    from obstore.store import ObjectStore

_SCHEMES = ("s3", "gs", "az", "abfs", "abfss")


class ObjectStorage:
    """Files under `url`. Credentials come from the provider's environment variables, or from an AWS profile."""

    _first_process_id: ClassVar[int | None] = None

    def __init__(self, url: str) -> None:
        parts = urlsplit(url)
        # Only Azure has a use for the part before an @, as the container's name.
        if parts.password or parts.query or parts.fragment or (parts.username and not parts.scheme.startswith("abfs")):
            raise InputError("the store's URL holds credentials or a query; give those as environment variables")
        if parts.scheme not in _SCHEMES:
            raise InputError(f"a store is a directory, or a URL that starts with one of {', '.join(_SCHEMES)}")
        self._url = url.rstrip("/")

    @cached_property
    def _client(self) -> ObjectStore:
        """Created on first use, so that a forked process can open a store and read its local copies."""
        return self._create_client()

    def _create_client(self, **options: Any) -> ObjectStore:
        if urlsplit(self._url).scheme == "s3":
            from .aws import resolve_s3_settings

            options["config"], options["credential_provider"] = resolve_s3_settings()
        # No client options: any would replace all of those in the environment, such as AWS_ALLOW_HTTP.
        return from_url(self._url, retry_config={"max_retries": 4, "retry_timeout": timedelta(seconds=10)}, **options)

    def get_location(self, path: str = "") -> str:
        return f"{self._url}/{path}".rstrip("/")

    def read_file(self, path: str) -> bytes | None:
        with self._translate_errors():
            try:
                return bytes(self._client.get(path).bytes())
            except FileNotFoundError as error:
                if is_missing_bucket(error):
                    raise
                return None

    def write_file(self, path: str, data: bytes) -> None:
        with self._translate_errors():
            self._client.put(path, data)

    def create_file(self, path: str, data: bytes) -> bool:
        with self._translate_errors():
            try:
                self._client.put(path, data, mode="create")
            except AlreadyExistsError:
                return False
        return True

    def list_names(self, path: str = "") -> list[str]:
        with self._translate_errors():
            listing = self._client.list_with_delimiter(path or None)
        paths = [*listing["common_prefixes"], *(item["path"] for item in listing["objects"])]
        return sorted(child.rstrip("/").rpartition("/")[2] for child in paths)

    def remove_tree(self, path: str) -> None:
        with self._translate_errors():
            self._client.delete([item["path"] for item in self._client.list(path).collect()])

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        ObjectStorage._first_process_id = ObjectStorage._first_process_id or os.getpid()
        if ObjectStorage._first_process_id != os.getpid():
            # obstore's threads do not survive a fork, and a request would deadlock.
            raise UnreachableError(f"{self._url} can't be read after a fork; call env.download() first, or use spawn")
        try:
            yield
        except (BaseError, OSError, NotImplementedError) as error:
            is_offline = self._probe_offline() if is_credential_failure(error) else is_network_failure(error)
            raise (UnreachableError if is_offline else StoreError)(f"{self._url}: {describe_error(error)}") from None

    def _probe_offline(self) -> bool:
        """Send an unsigned request. A failure to obtain credentials does not show whether the store is reachable."""
        try:
            self._create_client(skip_signature=True).list_with_delimiter()
        except (BaseError, OSError) as error:
            return is_network_failure(error)
        return False
