"""Classify the text of a cell: workers, shifts, an absence, a vacancy, a heading or an annotation."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from typing import Literal, NamedTuple

from ...core.errors import InputError
from ...world.task import Task
from ..datetimes import parse_clock_time
from ..names import NameIndex, index_unique, normalize_case, normalize_key

type IdKind = Literal["worker", "shift"]
type AbsenceKind = Literal["off", "unavailable", "leave"]
type AbsenceCodes = Mapping[str, AbsenceKind]  # a ward's own codes, as `normalize_key` returns them

_SEPARATOR = re.compile(r"([+,;|/&\n]|(?<=\s)and(?=\s))", re.IGNORECASE)
_PHRASE_SEPARATOR = re.compile(r"([()]|[+,;|/&\n])")
_INVISIBLE = re.compile("[\u061c\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
_PLACEHOLDER = re.compile(r"[-–—−_.:=/\s]*")
_NUMBER = re.compile(r"[-+£$€]?\s?\d[\d\s.,:/']*(h|hrs?|hours?|%|[£$€])?", re.IGNORECASE)
_POSITION_SUFFIX = re.compile(r"[ #_]\d\d?$")
_CLOCK = r"\d{1,2}(?:[:.h]?\d\d)?(?:\s?[ap]\.?m\.?)?"
_TIME_RANGE = re.compile(rf"\(?({_CLOCK})\s?(?:[-–—]|to)\s?({_CLOCK})\)?$", re.IGNORECASE)

# Absences, vacancies and headings match text without case, spaces or punctuation.
# No single letter is an absence, because L, S or X may be a mistyped shift.
_ABSENCES: dict[AbsenceKind, re.Pattern[str]] = {
    "off": re.compile(r"off|dayoff|offday|offduty|do|rdo|rest|restday|rd|free|notworking|none|frei"),
    "unavailable": re.compile(
        r"away|absent|absence|unavailable|notavailable|na|sl|(off)?sick(day|ness)?|(on)?sickleave|ill|illness|krank"
    ),
    "leave": re.compile(
        r"timeoff|al|ml|pto|toil|lieu|loa|lwop|hols?|(on|bank|public)?holidays?|bh|ph|vac|(on)?vacation|annual"
        r"|maternity|paternity|urlaub|study(day)?|(mandatory)?training(day)?"
        r"|(on)?(annual|study|mat|maternity|paternity|parental|family|carers?|compassionate|bereavement|medical"
        r"|emergency|special|personal|casual|paid|unpaid)?leave"
    ),
}
_SHORT_ABSENCES = ("off", "sick", "none", "away")
_VACANCY = re.compile(r"(open|unfilled|unassigned|vacant)(shifts?)?|vacancy|nobody|noone|closed|tb[acd]")
_HEADINGS = {
    "date": re.compile(r"(shift|work|duty|rota|roster|start)?date|(work|week)?day|datum|when"),
    "worker": re.compile(
        r"(staff|staffmember|employee|worker|person|nurse|doctor|teammember|member|user|resource|mitarbeiter)"
        r"(name|id|no|number)?|(full)?names?|who|people|assignee|assignedto|assigned"
    ),
    "shift": re.compile(r"(shift|duty|schicht|dienst)(name|id|type|code)?|shifts|assignment|slot"),
}
_TOTAL = re.compile(r"(sub)?totals?|sum|summe|gesamt|(head)?count|hours|average|required|needed|demand|staffing")
_NOTE = re.compile(
    r"notes?|comments?|remarks?|events?|key|legend|cover(age)?|(week)?day|date|week|month|year|ward|unit|department"
    r"|site|location|role|grade|source|page|printed|exported|generated|created|updated|prepared|approved|signed"
)
_STOP_WORDS = ("by", "on", "at", "of", "per", "grand")


class Token(NamedTuple):
    """One entry of a cell."""

    text: str  # the task's id if `is_known`, otherwise the text in the cell
    is_known: bool


class Vocabulary:
    """Matches cell text to the ids of `task`, which take precedence over every built-in word.

    `shift_codes` maps abbreviations to shift ids, and `absence_codes` is as in `expand_absence_codes`. Text may have
    leading apostrophes, which stop a spreadsheet from converting it.

    Attributes
    ----------
    ids
        The ids of each kind. Workers are the staff and the agencies.
    find_id
        Returns the id of a kind that a whole text denotes, or None. It is cached, because cell texts repeat.
    parse_cell
        Returns the entries of a kind in a text, without absences and vacancies. It is cached too.
    """

    def __init__(
        self, task: Task, shift_codes: Mapping[str, str] | None = None, absence_codes: AbsenceCodes | None = None
    ) -> None:
        self.absence_codes = absence_codes or {}
        self._shift_codes = {normalize_case(code): shift_id for code, shift_id in (shift_codes or {}).items()}
        self.ids: dict[IdKind, list[str]] = {
            "worker": [*(person.id for person in task.staff), *task.agencies],
            "shift": [shift.id for shift in task.shifts],
        }
        self._case_indexes = {kind: NameIndex(kind, ids) for kind, ids in self.ids.items()}
        self._key_indexes = {kind: NameIndex(kind, ids, _normalize_name) for kind, ids in self.ids.items()}
        self._max_part_count = max(len(_SEPARATOR.split(name)) for ids in self.ids.values() for name in ids)
        self._shift_times = {shift.id: (shift.start, shift.end) for shift in task.shifts}
        self._shifts_by_times = index_unique((times, shift_id) for shift_id, times in self._shift_times.items())
        self.find_id: Callable[[IdKind, str], str | None] = cache(self._find_id)
        self.parse_cell: Callable[[IdKind, str], tuple[Token, ...]] = cache(self._parse_cell)

    def contains_id(self, kind: IdKind, text: str) -> bool:
        """Whether any entry in `text` is an id of the given `kind`."""
        return any(token.is_known for token in self.parse_cell(kind, text))

    def find_label(self, kind: IdKind, text: str) -> str | None:
        """Return the id of `kind` in the row label `text`. A shift may have a position number, as in `Night 2`."""
        label_id = self.find_id(kind, text)
        return label_id or (self.find_id(kind, _POSITION_SUFFIX.sub("", text)) if kind == "shift" else None)

    def _find_id(self, kind: IdKind, text: str) -> str | None:
        name = self._find_name(kind, text) or self._find_name(kind, text.lstrip("'"))
        return name or (self._find_described_shift(" ".join(text.split())) if kind == "shift" else None)

    def _find_name(self, kind: IdKind, text: str) -> str | None:
        name = self._case_indexes[kind].find_name(text)
        if not name and kind == "shift":
            name = self._shift_codes.get(normalize_case(text))
        return name or (self._key_indexes[kind].find_name(text) if _normalize_name(text) else None)

    def _find_described_shift(self, text: str) -> str | None:
        """Match `Night shift`, `22:00-06:00` or `night (22:00-06:00)`. The times must equal the shift's."""
        time_range = _TIME_RANGE.search(text)
        name = text[: time_range.start()].strip() if time_range else text
        shift_id = self._find_name("shift", name) or self._find_name(
            "shift", normalize_case(name).removesuffix(" shift")
        )
        if not time_range:
            return shift_id
        with suppress(InputError):
            times = parse_clock_time(time_range[1]), parse_clock_time(time_range[2])
            if not name:
                return self._shifts_by_times.get(times)
            if shift_id and self._shift_times[shift_id] == times:
                return shift_id
        return None

    def _parse_cell(self, kind: IdKind, text: str) -> tuple[Token, ...]:
        if known_id := self.find_id(kind, text):
            return (Token(known_id, True),)
        if kind == "shift":
            text = expand_absence_codes(text, self.absence_codes)
        parts = _SEPARATOR.split(text)  # separators have the odd indexes
        # `A/L` is an absence even if L is a shift, but `B/H` is two workers if B is one.
        if _is_empty_entry(kind, text) and (kind == "shift" or not self.find_id(kind, parts[0].strip())):
            return ()
        tokens: list[Token] = []
        start = 0
        while start < len(parts):
            # The longest match comes first, because an id such as "Smith, Jo" contains a separator.
            for end in range(min(len(parts), start + self._max_part_count), start, -2):
                if known_id := self.find_id(kind, "".join(parts[start:end]).strip()):
                    tokens.append(Token(known_id, True))
                    break
            else:
                end = start + 1
                tokens += self._parse_words(kind, parts[start].strip())
            start = end + 1
        return tuple(tokens)

    def _parse_words(self, kind: IdKind, text: str) -> list[Token]:
        """Spaces separate entries only if every word is an id."""
        if _is_empty_entry(kind, text):
            return []
        ids = [self.find_id(kind, word) for word in text.split()]
        return [Token(known_id, True) for known_id in ids if known_id] if all(ids) else [Token(text, False)]


def expand_absence_codes(text: str, codes: AbsenceCodes) -> str:
    """Return `text` with each of `codes` replaced by its kind, which is a built-in absence word."""
    if not codes:
        return text
    if kind := codes.get(normalize_key(text)):
        return kind
    if _match_absence(text):  # the code `L` is not a part of `A/L`
        return text
    return "".join(codes.get(normalize_key(part), part) for part in _PHRASE_SEPARATOR.split(text))


def is_absence(text: str) -> bool:
    """Whether `text` is empty, a dash, or an absence code with an optional remark in parentheses."""
    return is_placeholder(text) or bool(_match_absence(re.sub(r"(?<=.)\([^()]*\)$", "", text)))


def is_placeholder(text: str) -> bool:
    """Whether `text` is empty, or has only dashes and similar marks."""
    return bool(_PLACEHOLDER.fullmatch(_INVISIBLE.sub("", text)))


def classify_absence(text: str) -> AbsenceKind | None:
    """Return the strictest kind of absence that `text` or one of its parts names, as in `off (sick)` or `early/AL`."""
    parts = [part for phrase in re.split(r"[()]", text) for part in (phrase, *_SEPARATOR.split(phrase))]
    kinds = set(map(_match_absence, parts))
    return next((kind for kind in reversed(_ABSENCES) if kind in kinds), None)


def _match_absence(text: str) -> AbsenceKind | None:
    code = _strip_punctuation(text)
    return next((kind for kind, pattern in _ABSENCES.items() if pattern.fullmatch(code)), None)


def is_vacancy(text: str) -> bool:
    """Whether `text` denotes an unfilled position."""
    return bool(_VACANCY.fullmatch(_strip_punctuation(text)))


def is_number(text: str) -> bool:
    """Whether `text` is a count, a duration, a percentage or an amount of money."""
    return bool(_NUMBER.fullmatch(text))


def is_total(label: str) -> bool:
    """Whether any word of `label` denotes a total."""
    return any(map(_TOTAL.fullmatch, _split_words(label)))


def is_annotation(label: str) -> bool:
    """Whether `label` denotes a total or a note. Every word must match, so that `Jo Ward` remains a name."""
    words = [word for word in _split_words(label) if word not in _STOP_WORDS]
    return label.endswith(":") or (bool(words) and all(is_total(word) or _NOTE.fullmatch(word) for word in words))


def is_heading(role: str, text: str) -> bool:
    """Whether `text` is a usual heading for a column whose `role` is "date", "worker" or "shift"."""
    return bool(_HEADINGS[role].fullmatch(_strip_punctuation(text).rstrip("0123456789")))


def _is_empty_entry(kind: IdKind, text: str) -> bool:
    if kind == "shift":
        return is_absence(text)
    # Among names, `Al` or `Do` is more probably an unknown worker than an absence code.
    is_short_name = re.fullmatch(r"[A-Z]?[a-z]{1,3}\W*", text) and _strip_punctuation(text) not in _SHORT_ABSENCES
    return is_vacancy(text) or (is_absence(text) and not is_short_name)


def _normalize_name(text: str) -> str:
    return normalize_key(_INVISIBLE.sub("", text)).removesuffix(".")


def _split_words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", normalize_case(text))


def _strip_punctuation(text: str) -> str:
    """Separators of entries are kept, except the slash of `A/L`."""
    return re.sub(r"[^\w+,;|&]|_", "", normalize_case(text))
