"""Parse a pin: the name of an environment, and a version of it."""

import re
from typing import NamedTuple

from ..core.errors import InputError, quote_value

NAME_PATTERN = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,99}")
_SELECTOR_PATTERN = re.compile(
    r"(?P<number>[0-9]{1,11})|(?:(?P<both>[0-9]{1,11})\+)?(?:sha256:)?(?P<digest>[0-9a-f]{12,64})|latest"
)


class Pin(NamedTuple):
    """A parsed pin."""

    name: str
    number: int | None = None
    digest: str | None = None  # 12 or more of its first digits
    latest: bool = False

    @classmethod
    def parse_text(cls, text: str) -> Pin:
        """Parse `text`. A bare name is accepted, so that the store can reject it with a list of valid pins."""
        name, separator, selector = text.strip().partition("@")
        match = _SELECTOR_PATTERN.fullmatch(selector.lower())
        if not NAME_PATTERN.fullmatch(name) or (separator and not match):
            forms = "NAME@3, NAME@sha256:HEX (12 or more digits), NAME@3+sha256:HEX or NAME@latest"
            raise InputError(f"{quote_value(text)} is not a pin; write {forms}")
        if not match:
            return cls(name)
        number = match["number"] or match["both"]
        return cls(name, int(number) if number else None, match["digest"], match[0] == "latest")
