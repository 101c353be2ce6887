"""Match ids and keys regardless of letter case and Unicode normalization form."""

import re
import unicodedata
from collections.abc import Callable, Iterable

from ..core.errors import InputError, describe_unknown

# C0 and C1 controls, surrogates, line and paragraph separators, and Unicode's Bidi_Control characters.
# The joiners U+200C and U+200D are allowed, because Persian and Indic names need them.
CONTROL_CHARACTER = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\u2028-\u202e\u061c\u200e\u200f\u2066-\u2069]")


def normalize_case(name: str) -> str:
    """Return `name` in NFKC form and case-folded."""
    return unicodedata.normalize("NFKC", name).casefold()


def normalize_key(name: str) -> str:
    """Return `name` as `normalize_case` does, with ASCII apostrophes, and no whitespace, dash or underscore."""
    return re.sub(r"[\s_\u2010-\u2014-]+", "", re.sub("[\u2018\u2019\u02bc]", "'", normalize_case(name)))


def pluralize_name(name: str) -> str:
    """Return the regular English plural of `name`, as in `earlies` and `long days`."""
    return re.sub(r"(?i)(?<=[^aeiou])y$", "ie", name) + "s"


def index_plurals(names: Iterable[str]) -> dict[str, str]:
    """Return each of `names` by its plural. Names of one or two characters are omitted: `DS` is no plural of `D`."""
    return {pluralize_name(name): name for name in names if len(name) > 2}


def index_unique[K](pairs: Iterable[tuple[K, str]]) -> dict[K, str | None]:
    """Build a dict from `pairs` of a key and a name. A key that occurs more than once maps to None."""
    index: dict[K, str | None] = {}
    for key, name in pairs:
        index[key] = None if key in index else name
    return index


class NameIndex:
    """Resolves text to a declared name: by exact match, or else by the only match after normalization.

    Parameters
    ----------
    kind
        What the names identify, such as "shift", for error messages.
    names
        The declared names.
    normalize
        Maps the spellings of one name to the same key.
    """

    def __init__(self, kind: str, names: Iterable[str], normalize: Callable[[str], str] = normalize_case) -> None:
        self._kind, self._normalize = kind, normalize
        self._names = dict.fromkeys(names)
        self._names_by_key = index_unique((normalize(name), name) for name in self._names)

    def find_name(self, text: str) -> str | None:
        """Return the name that `text` refers to, or None if it is unknown or ambiguous."""
        return text if text in self._names else self._names_by_key.get(self._normalize(text))

    def require_name(self, text: str, location: str) -> str:
        """Return the name that `text` refers to, or raise an InputError that begins with `location`."""
        if (name := self.find_name(text)) is None:
            raise InputError(f"{location}: {describe_unknown(self._kind, text, self._names)}")
        return name
