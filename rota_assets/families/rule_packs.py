"""Named sets of working-time rules. A spec selects one, and its rules are copied into each task."""

from typing import Literal, NamedTuple

from msgspec.structs import replace

from ..world.rules import MaxConsecutiveDays, MaxMinutesInWindow, MaxMinutesPerWeek, MinRest, Rule, WeeklyRest

type PackName = Literal["eu", "uk", "austria"]

DAILY_REST_MINUTES = 11 * 60
MAX_WEEK_MINUTES = 48 * 60
MAX_CONSECUTIVE_DAYS = 6
REFERENCE_WEEK_COUNT = 17  # the period over which a ward's weekly hours are averaged
MAX_WINDOW_MINUTES = REFERENCE_WEEK_COUNT * MAX_WEEK_MINUTES
MAX_PEAK_WEEK_MINUTES = 60 * 60  # in a single week of that period


class Citations(NamedTuple):
    """The provisions that set each limit for one kind of workplace, and the card's remarks on them."""

    law: str
    daily_rest: str
    weekly_rest: str
    weekly_hours: str
    notes: str  # how this law differs from the pack, in addition to the differences common to all packs
    peak_week: str | None = None  # the provision that caps a single week within the average, if there is one


class RulePack(NamedTuple):
    """The rules that model one law, and the time zones in which it applies."""

    weekly_rest: WeeklyRest
    timezones: tuple[str, ...]
    shop: Citations
    ward: Citations
    leave_provision: str  # what the law says about leave in the average

    def build_shop_rules(self) -> list[Rule]:
        """Return the rules that bind all staff of a shop. It has no history, so the 48 hours cap each week."""
        return [
            MinRest(DAILY_REST_MINUTES),
            self.weekly_rest,
            MaxMinutesPerWeek(MAX_WEEK_MINUTES),
            MaxConsecutiveDays(MAX_CONSECUTIVE_DAYS),
        ]

    def build_ward_rules(self) -> list[Rule]:
        """Return the statutory rules of a ward, each named after its provision."""
        cited = self.ward
        return [
            MinRest(DAILY_REST_MINUTES, name=cited.daily_rest),
            replace(self.weekly_rest, name=cited.weekly_rest),
            MaxMinutesInWindow(7 * REFERENCE_WEEK_COUNT, MAX_WINDOW_MINUTES, name=cited.weekly_hours),
            *([MaxMinutesPerWeek(MAX_PEAK_WEEK_MINUTES, name=cited.peak_week)] if cited.peak_week else []),
        ]

    def describe_shop_rules(self) -> str:
        """Return the version card's statement of what the pack models and omits in a shop."""
        hours = f"{MAX_WEEK_MINUTES // 60} h"
        return self._describe_rules(
            self.shop,
            f"{hours} of work a week ({self.shop.weekly_hours}). The {hours} cap every calendar week, which is "
            f"stricter than the law's average, and the cap of {MAX_CONSECUTIVE_DAYS} consecutive days is a house rule",
        )

    def describe_ward_rules(self) -> str:
        """Return the version card's statement of what the pack models and omits in a ward."""
        cited = self.ward
        peak = f", with {MAX_PEAK_WEEK_MINUTES // 60} h at most in one week ({cited.peak_week})"
        return self._describe_rules(
            cited,
            f"{MAX_WEEK_MINUTES // 60} h of work a week on average over any {REFERENCE_WEEK_COUNT} weeks "
            f"({cited.weekly_hours}){peak if cited.peak_week else ''}. {self.leave_provision} The pack counts a day of "
            "leave or sickness as no hours, so it allows someone who was absent more than the law does. Rest after "
            "nights, and every other rule that is not named after a provision, is a house rule",
        )

    def _describe_rules(self, cited: Citations, hours_clause: str) -> str:
        whole_day = " that contains a whole calendar day" if self.weekly_rest.whole_day else ""
        return (
            f"The rule pack models these limits of {cited.law}: {DAILY_REST_MINUTES // 60} h of rest between shifts "
            f"({cited.daily_rest}), {self.weekly_rest.minutes // 60} h of weekly rest{whole_day} "
            f"({cited.weekly_rest}), and {hours_clause}. Weekly rest must lie within each calendar week, and is not "
            "checked in a week that ends after the horizon. The pack does not model breaks, limits on night work, "
            "daily hours, the entitlement to annual leave, young workers, opt-outs or derogations, so a valid roster "
            f"may still be unlawful. {cited.notes}"
        )


_DIRECTIVE = Citations(
    "EU Directive 2003/88/EC",
    "Directive 2003/88/EC, Article 3",
    "Directive 2003/88/EC, Article 5",
    "Directive 2003/88/EC, Articles 6(b) and 16(b)",
    "The weekly rest is 24 h plus the daily rest. The directive allows an average over up to four months, and sets "
    "minimums: the national law of a task's time zone may require more, and is not modelled.",
)
_REGULATIONS = Citations(
    "the UK's Working Time Regulations 1998",
    "Working Time Regulations 1998, regulation 10",
    "Working Time Regulations 1998, regulation 11",
    "Working Time Regulations 1998, regulation 4",
    "The weekly rest is 24 h plus the daily rest. The law also lets an employer grant it per fortnight, which the pack "
    "does not allow.",
)

RULE_PACKS: dict[PackName, RulePack] = {
    "eu": RulePack(
        WeeklyRest(24 * 60 + DAILY_REST_MINUTES),
        ("Europe/Berlin", "Europe/Dublin", "Europe/Helsinki", "Europe/Lisbon", "Europe/Madrid"),
        shop=_DIRECTIVE,
        ward=_DIRECTIVE,
        leave_provision="Annual leave and sick leave must be left out of that average, or be neutral (Article 16(b)).",
    ),
    "uk": RulePack(
        WeeklyRest(24 * 60 + DAILY_REST_MINUTES),
        ("Europe/London",),
        shop=_REGULATIONS,
        ward=_REGULATIONS,
        leave_provision="For each day of annual leave or sick leave, the law adds the hours of a working day after the "
        "period (regulation 4(6) and (7)).",
    ),
    "austria": RulePack(
        WeeklyRest(36 * 60, whole_day=True),
        ("Europe/Vienna",),
        shop=Citations(
            "Austria's Arbeitszeitgesetz (AZG) and Arbeitsruhegesetz (ARG)",
            "AZG § 12(1)",
            "ARG §§ 3 and 4",
            "AZG § 9(4)",
            "The pack accepts any day as the whole day. The law requires Sunday, with the rest starting on Saturday, "
            "unless weekend work is permitted, which for most shops it is not. Public holidays are not modelled.",
        ),
        ward=Citations(
            "Austria's Krankenanstalten-Arbeitszeitgesetz (KA-AZG) and Arbeitsruhegesetz (ARG)",
            "KA-AZG § 7(1)",
            "ARG §§ 3 and 4",
            "KA-AZG § 3(2), item 1",
            "The KA-AZG covers hospitals in place of the Arbeitszeitgesetz (AZG). The pack accepts any day as the "
            "whole day. The law requires Sunday, except of those who are permitted to work that weekend, as ward "
            "staff are. Extended duties and rest on public holidays are not modelled.",
            peak_week="KA-AZG § 3(2), item 2",
        ),
        leave_provision="A justified absence counts with its rostered hours, or else is left out of that average "
        "(KA-AZG § 3(4a)).",
    ),
}
