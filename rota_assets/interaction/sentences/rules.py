"""The sentences about rules, apart from those beside the rule classes."""

from ...world.rules import RULE_TYPES

RULES = {
    "rule.always": (
        "Always in force:\n"
        "- Nobody works more than one shift on a date, and no two shifts of a person overlap."
        "<if absences>\n- Nobody starts a shift on a date on which they are unavailable. A shift may end on one.</if>"
        '<if requires>\n- Everyone on a shift has each skill that its demand lists under "everyone needs".</if>'
    ),
    "rule.no_overstaffing": "- No shift has more people on it than its demand asks for.",
    "rule.always_in_repair": (
        "<if agencies>- No agency is booked more often on one date than its limit, over all shifts together.\n</if>"
        "<if started>- Shifts that have started stay exactly as published. They are exempt from availability, skills "
        "and demand, so an unavailable person stays on one and it has no open place. They still count towards every "
        "working-time rule and cost.</if>"
    ),
    "rule.heading": "Working-time rules. Nobody works before $first or after $last. A week is Monday to Sunday.",
    "rule.line": "- $sentence Applies to $who.",
    "rule.everyone": "everyone",
    "rule.nobody": "nobody",
    "rule.any_shift": "any shift",
    "rule.some_shifts": "a shift that is $shifts",
    "rule.within_maximum": "- No shift has too many people on it, as defined with the demand.",
    "rule.leave": (
        "- No shift overlaps a date of the person's leave, which lasts from 00:00 to 24:00. So a shift may end at "
        "00:00 on that date, but not run into it.<if started> A shift that has already started is exempt.</if>"
    ),
    "rule.unavailable_shifts": (
        '- Nobody works a shift that is listed under their "Cannot work", where weekdays and dates are those on which '
        "the shift starts.<if started> A shift that has already started is exempt.</if>"
    ),
    "rule.declines": (
        '- On a date that is listed under their "Declines other shifts", a person works their published shift or none.'
    ),
    "rule.heading_with_history": (
        "Working-time rules. The period is $first to $last. The history is what was worked from $history_first until "
        "the period began; it is listed with the staff. Every rule counts it too, unless the rule speaks of "
        '"the whole period". It costs nothing itself, and uses no contract minutes. Nobody works before '
        "$history_first or after $last. A week is Monday to Sunday, and counts only if it has a date in the period."
    ),
    "rule.named": "$name: $sentence",
    "rule.soft_line": "- $sentence Applies to $who. Soft: costs $weight for each $unit.",
}

PAST = {
    "past.heading": "The past is $past. A breach that nobody can undo is excused, and costs nothing, as follows.",
    "past.history": "the history",
    "past.started": "the shifts that have started",
    "past.history_and_started": "the history and the shifts that have started",
    "past.general": (
        "- A week, window, run, shift or total that is above a maximum with only the past worked may stay that far "
        "above it: only a further excess is a breach. An overlap, a forbidden pair of shifts or a lack of rest that "
        "exists with only the past worked is no breach."
    ),
    "past.short_run": "- A run that is too short is no breach if the date after it is decided.",
    "past.split_weekend": "- A weekend with just one date worked is no breach if its Sunday is decided.",
    "past.long_break": (
        "- In a run of dates without a shift that is too long, a decided date is no breach, but adds to the length. "
        "Each undecided date beyond the limit is a breach."
    ),
    "past.never": "- A minimum for the whole period, or a limit on the difference between people, is never excused.",
    "past.decided_by_history": "A date is decided if it is in the history.",
    "past.decided_by_start": (
        "A person's date is decided if it is before the period, if their published shift on it has started, or if "
        "every shift has started on it, even those that need nobody."
    ),
}

_RUN_ON_SHIFTS = "At least $limit dates in a row with $shifts, except in a run that includes $first_date or $last_date."

# Each replaces the sentence of a rule class in a task with a history, or in a rule that sets the named field.
RULE_VARIANTS = {
    "rule.min_consecutive_days.with_history": _RUN_ON_SHIFTS,
    "rule.min_consecutive_days.with_shifts": _RUN_ON_SHIFTS,
    "rule.min_consecutive_days_off.with_history": (
        "At least $limit days off in a row, except in a run that includes $first_date or $last_date."
    ),
    "rule.weekly_rest.with_history": (
        "Each week that lies wholly from $first_date to $last_date has an unbroken rest of at least $minutes. Only "
        "time from its Monday 00:00 to its Sunday 24:00 counts, including that before the week's first shift and "
        "after its last, but not that taken by a night shift running on from the week before."
    ),
    "rule.max_weekends.with_history": (
        "At most $limit weekends with a shift that starts on their Saturday or Sunday, in the whole period."
    ),
    "rule.complete_weekends.with_history": (
        "Weekends are worked whole: a shift starts on both the Saturday and the Sunday, or on neither. "
        "A weekend counts if its Sunday is in the period."
    ),
}

# By key, the feature that a version needs to store the text, and the text.
RULE_CLASS_TEXTS = {
    f"rule.{rule_type.__struct_config__.tag}{key_suffix}": (f"rule.{rule_type.__struct_config__.tag}{suffix}", text)
    for rule_type in RULE_TYPES
    for key_suffix, suffix, text in [
        ("", "", rule_type.sentence),
        (".unit", ".weight", rule_type.unit),
        *((f".{name}", f".{name}", text) for name, text in rule_type.option_sentences),
    ]
}
