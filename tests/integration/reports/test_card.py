"""`rota show PIN`."""

import pytest
from msgspec.structs import replace

from rota_assets.reports.card import build_card


def test_card_content(copy):
    copy.run_cli("audit", "ward@1")
    card = copy.run_cli("show", "ward@1", "--json").json
    assert (card["splits"], card["statuses"]) == ({"test": 4, "train": 10}, {"OPTIMAL": 14, "FEASIBLE": 0})
    assert [sum(card[plot].values()) for plot in ("gaps", "room", "effort")] == [14] * 3
    assert (card["policies"]["do_nothing"], card["second_solver"]) == (0, {"held": 6})
    assert {exploit["stopped"] == exploit["tasks"] for exploit in card["exploits"]} == {True}
    assert [audit["passed"] for audit in card["audits"]] == [True]
    assert ("weekly_rest" in card["rules"], "forbidden_succession" in card["rules_not_used"]) == (True, True)
    text = " ".join(copy.run_cli("show", "ward@1").out.split())
    assert all(part in text for part in ("Directive 2003/88", "does not prove", "surplus"))


@pytest.mark.parametrize(("stored_format", "expected"), [(1, "the same model"), (2, "a separately written model")])
def test_second_solver_claim(built, stored_format, expected):
    """A version of format 1 must not claim that its model was checked independently."""
    version = built.load_version("shop@1").version
    version.entry = replace(version.entry, format=stored_format)
    assert expected in " ".join(build_card(version).limits)
