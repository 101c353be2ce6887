"""Select and render the sentence templates of a version.

A template has `$name` placeholders and conditional clauses. `<if name>text</if>` is rendered only if `name` is a true
value of the call or one of the task's conditions, and `<if not name>text</if>` only otherwise. Clauses don't nest.
"""

import re
from collections.abc import Collection, Mapping
from functools import cache
from itertools import batched
from string import Template

from .sentences import REQUIRED_FEATURES, WORDING

_CLAUSE = re.compile(r"<if (not )?(\w+)>(.*?)</if>", re.DOTALL)


class Wording:
    """Renders `templates`, which are a version's stored wording, for a task that meets `conditions`.

    Attributes
    ----------
    is_compact
        Whether lists omit the year and dates with equal demand share a line. A version has this layout exactly if it
        stores the legend for those dates.
    """

    def __init__(self, templates: Mapping[str, str], conditions: Collection[str] = ()) -> None:
        self._templates, self._conditions = templates, conditions
        self.is_compact = "dates.legend" in templates

    def bind_conditions(self, conditions: Collection[str]) -> Wording:
        """Return the same wording for a task that meets `conditions`."""
        return Wording(self._templates, conditions)

    def __call__(self, key: str, /, **values: object) -> str:
        """Return the template `key` filled with `values`. A key that the version lacks has the package's text."""
        text, clauses = _compile_template(self._templates.get(key) or WORDING[key])
        for is_negated, condition, clause, following_text in clauses:
            is_met = bool(values.get(condition, condition in self._conditions))
            text += following_text if is_met == is_negated else clause + following_text
        return text.format_map(values)

    def has_template(self, key: str) -> bool:
        """Return whether the version stores `key`. A version frozen without a sentence keeps the text that it had."""
        return key in self._templates


def select_wording(features: set[str]) -> dict[str, str]:
    """Return the templates that an agent can read in a version with these `features`."""
    return {
        key: text
        for key, text in WORDING.items()
        if any(features.issuperset(option.split("+")) for option in REQUIRED_FEATURES.get(key, features))
    }


@cache
def _compile_template(template: str) -> tuple[str, list[tuple[bool, str, str, str]]]:
    """Return the leading text, and each clause's negation, condition and text with the text that follows it.

    The texts are format strings, which render several times faster. Stored text can't inject attribute access.
    """
    escaped = Template(template.replace("{", "{{").replace("}", "}}"))
    text, *parts = _CLAUSE.split(escaped.substitute({name: f"{{{name}}}" for name in escaped.get_identifiers()}))
    return text, [
        (bool(negation), name, clause, rest) for negation, name, clause, rest in batched(parts, 4, strict=True)
    ]
