"""Every sentence that an agent reads, and the features that a version needs to store each.

A version stores its own copy of the sentences that it uses, so an edit here changes only new versions. The keys and
the placeholders are part of the stored format.
"""

from .brief import ANSWER, BRIEF
from .rules import PAST, RULE_CLASS_TEXTS, RULE_VARIANTS, RULES
from .task_data import TASK_DATA
from .tools import TOOLS

_RULE_CLASS_WORDING = {key: text for key, (_, text) in RULE_CLASS_TEXTS.items()}
WORDING = _RULE_CLASS_WORDING | RULE_VARIANTS | RULES | PAST | TASK_DATA | BRIEF | ANSWER | TOOLS

# Each line gives some features, and the keys that are read only if a version has one of them; `a+b` means both. Every
# version stores the keys that are not listed here. The features are those of `world.features` and of `play_config`.
_CONDITIONAL_KEYS = {
    "repair": "rule.always_in_repair cost.repair agency.none staff.repair_line demand.started brief.repair brief.now "
    "brief.started brief.none_started brief.notices brief.cut_off brief.no_cut_off brief.quick_fix answer.repair "
    "result.sent totals.change totals.off totals.item.overtime totals.item.call_ins past.started "
    "past.decided_by_start",
    "plan": "brief.plan",
    "priced": "brief.priced cost.cover demand.under demand.over totals.penalty totals.item.cover",
    "plan priced": "cost.wages staff.line brief.dearest brief.report_unscored answer.plan answer.plan_report "
    "totals.item.wages",
    "plan repair": "rule.no_overstaffing demand.open totals.shortfall totals.people totals.skill",
    "agencies": "agency.heading agency.line totals.item.agency",
    "wishes": "cost.wishes staff.for staff.against staff.wish totals.item.wishes",
    "clock_times": "shifts.heading shifts.line shifts.next_day",
    "shift_lengths": "shifts.by_length shifts.length",
    "clock_change": "shifts.clock_change shifts.forward shifts.back shifts.exception",
    "cost.gap": "brief.cost",
    "cost.tiered": "brief.tiered",
    "cost.ratio": "brief.ratio",
    "weight.stability": "brief.stability",
    "weight.notifications": "brief.notifications",
    "weight.honesty": "brief.honesty",
    "weight.honesty repair": "brief.report brief.report_cost",
    "penalty": "brief.penalty",
    "rule_checker": "broken.none",
    "plan+wishes plan+soft_rules": "brief.dearest_by_pay",
    "history": "rule.heading_with_history past.history past.decided_by_history history.heading history.omitted "
    "history.unused history.line",
    "history repair": "past.heading past.general past.short_run past.split_weekend past.long_break past.never",
    "history+repair": "past.history_and_started",
    "history+rule.max_minutes_in_window": "history.window_heading history.window_line",
    "leave": "rule.leave staff.leave",
    "declines": "rule.declines staff.declines",
    "unavailable_shifts": "rule.unavailable_shifts staff.unavailable_shifts",
    "unavailable_shifts premiums": "filter.any_shift filter.days filter.any_date",
    "supernumerary": "staff.supernumerary staff.supernumerary_meaning totals.heading_with_supernumerary",
    "premiums": "cost.premiums cost.premium totals.item.premiums",
    "premiums+repair": "cost.premiums_in_repair staff.repair_line_with_wage",
    "soft_rules": "brief.soft_rules rule.soft_line cost.soft_rules totals.soft_rule totals.soft_rule_staff",
    "named_rules": "rule.named",
    "notes": "notes.task notes.staff notes.meaning",
    "roles": "shifts.roles shifts.role_line",
    "max_count": "rule.within_maximum demand.range demand.up_to demand.no_maximum",
    "min_count": "cost.cover_with_minimum demand.minimum",
    "periods": "demand.periods demand.period",
    "periods+repair": "demand.periods_in_repair",
}


def _get_variant_features(key: str) -> str:
    rule_feature, _, condition = key.partition(".with_")
    return f"{rule_feature}+history" if condition == "history" else f"{rule_feature}.{condition}"


# By key, the features of which a version needs one to store it. Tool descriptions are stored with the tool schemas.
REQUIRED_FEATURES = (
    {key: set(features.split()) for features, keys in _CONDITIONAL_KEYS.items() for key in keys.split()}
    | {key: {feature} for key, (feature, _) in RULE_CLASS_TEXTS.items()}
    | {key: {_get_variant_features(key)} for key in RULE_VARIANTS}
    | {key: set[str]() for key in TOOLS if key.startswith(("tool.", "argument."))}
)
