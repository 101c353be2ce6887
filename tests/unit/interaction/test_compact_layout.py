"""The compact layout gives every date exactly, and omits only the clauses that cannot apply."""

import datetime as dt
import re

import pytest

from rota_assets.interaction.date_format import DateFormat
from rota_assets.interaction.sentences import WORDING
from rota_assets.interaction.wording import Wording
from tests.support.described_wards import build_ward, get_date, start_attempt
from tests.support.projects import load_case


def list_dates(first, day_count):
    return [dt.date.fromisoformat(first) + dt.timedelta(days=day) for day in range(day_count)]


def test_spans_cross_months_and_years():
    dates = list_dates("2026-12-28", 8)
    outside_dates = list_dates("2027-12-28", 2)
    text = DateFormat(dates).format_dates([dates[0], dates[1], *dates[3:5], dates[7], *outside_dates])
    assert text == "Dec 28..29, Dec 31..Jan 1, Jan 4, 2027-12-28..2027-12-29"


@pytest.mark.parametrize(("day_count", "has_years"), [(14, False), (344, False), (345, True), (366, True)])
def test_demand_gives_every_date_exactly(day_count, has_years):
    """A reader who applies the legend gets each date of the horizon once. The 345th date is in a second December."""
    fields = load_case("shop") | {"start": "2026-12-22", "days": day_count, "rules": []}
    fields["demand"] = [{"shift": "early", "count": 1}, {"shift": "early", "count": 2, "date": "2027-01-01"}]
    fields["staff"] = [person | {"unavailable": []} for person in fields["staff"]]
    legend, _, usual_line, exception_line = start_attempt(fields)[1].read_demand().splitlines()
    months = dict(re.findall(r"(\w+) = (\d{4}-\d\d)", legend))
    assert bool(months) != has_years

    def read_dates(line):
        line = re.sub(r"([A-Z]\w\w) (\d+)", lambda match: f"{months[match[1]]}-{match[2]:0>2}", line)
        return line[2:].partition(":")[0].split(", ")

    expected = [f"{date} {date:%a}" for date in list_dates("2026-12-22", day_count)]
    assert read_dates(exception_line) == [expected.pop(10)]
    assert read_dates(usual_line) == expected


def test_each_tool_explains_its_dates():
    fields = build_ward(is_repair=True)
    fields["repair"]["now"] = f"{get_date(2)}T12:00"
    prompt, attempt = start_attempt(fields)
    legend = "Mar = 2027-03, Apr = 2027-04"
    assert [text.count(legend) for text in (prompt, attempt.read_staff(), attempt.read_roster())] == [1] * 3
    assert "- Mar 31..Apr 1: started\n- Apr 2 Fri: early started" in attempt.read_demand()
    assert attempt.read_demand(get_date(4)).splitlines()[-1].startswith("- Apr 4 Sun: ")


def test_clauses_need_their_condition():
    fields = build_ward(is_repair=True)
    phrases = ["AGENCY", "direct fix", "agency booking", "is exempt", "stay exactly as published"]
    assert [phrase for phrase in phrases if phrase not in start_attempt(fields)[0]] == []
    fields["repair"] |= {"agency": [], "now": f"{get_date(0)}T00:00"}
    assert [phrase for phrase in phrases if phrase in start_attempt(fields)[0]] == []


def test_values_are_not_parsed_as_clauses():
    wording = Wording({"key": "$name<if a>, a</if><if not b>, not b</if>."}, {"a"})
    assert wording("key", name="<if b>x</if>") == "<if b>x</if>, a, not b."
    assert wording("key", name="x", a=False, b=1) == "x."


def test_wording_without_legend_keeps_iso_dates():
    templates = {key: text for key, text in WORDING.items() if key != "dates.legend"}
    prompt, _ = start_attempt(build_ward(is_repair=True), templates)
    assert "Leave: 2027-04-03, 2027-04-05." in prompt
    assert not re.search(r"(Mar|Apr) ", prompt)
