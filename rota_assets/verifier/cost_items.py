"""The parts that a roster's cost consists of."""

from collections.abc import Iterable
from enum import StrEnum

from msgspec import Struct

from ..world.rules import BaseRule


class CostKind(StrEnum):
    """What an amount is paid for, in the order in which items are listed."""

    WAGES = "wages"
    OVERTIME = "overtime"
    PREMIUMS = "premiums"
    CALL_INS = "call_ins"
    AGENCY = "agency"
    WISHES = "wishes"
    COVER = "cover"
    SOFT_RULE = "soft_rule"


_KIND_INDEXES = {kind: index for index, kind in enumerate(CostKind)}


class CostItem(Struct, frozen=True, gc=False):
    """A `cost` of some `kind`, which the people in `staff_ids` incur.

    A soft rule's item also has that `rule`, its `rule_index` in the task, and its `units`.
    """

    kind: CostKind
    cost: int
    staff_ids: tuple[str, ...] = ()  # empty for agencies, cover and the rules that compare people
    rule: BaseRule | None = None
    rule_index: int = 0
    units: int = 0

    @property
    def label(self) -> str:
        """What the item is for, in words."""
        if self.rule:
            return f"the soft rule {self.rule.name!r}" if self.rule.name else f"the soft rule {self.rule.kind}"
        return self.kind.replace("_", "-")


def build_rule_item(rule: BaseRule, rule_index: int, units: int, staff_ids: tuple[str, ...] = ()) -> CostItem:
    """Return the item for `units` of the soft `rule`, which has `rule_index` and is broken by `staff_ids`."""
    return CostItem(CostKind.SOFT_RULE, units * (rule.weight or 0), staff_ids, rule, rule_index, units)


def merge_cost_items(items: Iterable[CostItem]) -> list[CostItem]:
    """Return the sum of `items` for each kind and each soft rule, in order, without those that cost nothing."""
    groups: dict[tuple[int, int], list[CostItem]] = {}
    for item in items:
        if item.cost:
            groups.setdefault((_KIND_INDEXES[item.kind], item.rule_index), []).append(item)
    return [
        CostItem(
            group[0].kind,
            sum([item.cost for item in group]),
            tuple([staff_id for item in group for staff_id in item.staff_ids]),
            group[0].rule,
            group[0].rule_index,
            sum([item.units for item in group]),
        )
        for _, group in sorted(groups.items())
    ]
