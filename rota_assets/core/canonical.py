"""Canonical JSON, with sorted keys and no spaces, and the hashes that are computed from it."""

import hashlib

import msgspec

encode_canonical_json = msgspec.json.Encoder(order="sorted").encode


def hash_bytes(data: bytes) -> str:
    """Return the SHA-256 of `data` in hexadecimal."""
    return hashlib.sha256(data).hexdigest()


def hash_content(value: object) -> str:
    """Return the SHA-256 of the canonical JSON of `value`."""
    return hash_bytes(encode_canonical_json(value))
