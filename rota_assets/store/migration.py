"""Read the manifest of any stored format as the current format's types. Stored files are never rewritten."""

from typing import Any

import msgspec

from .format import Identity, Manifest


def decode_manifest(data: bytes) -> tuple[Manifest, Identity]:
    """Return the manifest in the JSON `data`, and its identity. `Manifest.identity` stays as it was hashed."""
    fields: dict[str, Any] = msgspec.json.decode(data)
    identity = fields["identity"]
    if fields["format"] == 1:
        fields["provenance"] |= {name: identity[name] for name in ("model_version", "solver")}
        identity = identity | {"chunks": identity["shards"]}
    return msgspec.convert(fields, Manifest), msgspec.convert(identity, Identity)
