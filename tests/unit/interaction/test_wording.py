"""Which sentences a version stores, and how a rule's fields appear in them."""

import pytest
from msgspec.structs import replace

from rota_assets.interaction.play_config import build_play
from rota_assets.interaction.prompt_builder import PromptBuilder
from rota_assets.interaction.wording import Wording
from rota_assets.validation.rule_examples import EXAMPLE_TASK
from rota_assets.verifier.inspection import Inspector
from rota_assets.world.play import PlaySettings
from rota_assets.world.rules import BaseRule
from rota_assets.world.score import Scoring
from rota_assets.world.task import CoverPrices
from rota_assets.world.units import Minutes, ShiftId


class AlternativesRule(BaseRule, tag="alternatives", frozen=True):
    """A rule kind that the prompt builder has no code for."""

    alternatives: tuple[ShiftId, ...]
    minutes: Minutes | None = None


@pytest.mark.parametrize(("prices", "expected"), [(None, {"brief.cost"}), (CoverPrices(1, 1), {"brief.ratio"})])
def test_only_used_cost_sentence_is_stored(prices, expected):
    """A priced task is always scored by ratio, so the sentence about the gap must not be in its digest."""
    play = build_play(PlaySettings(), Scoring(cost="gap"), [replace(EXAMPLE_TASK, cover_prices=prices)])
    assert play.wording.keys() & {"brief.cost", "brief.ratio"} == expected


def test_new_rule_fields_are_formatted():
    """A tuple of ids is not shown as a Python literal, and an unset duration raises no exception."""
    task = replace(EXAMPLE_TASK, rules=(AlternativesRule(("E", "N")),))
    prompts = PromptBuilder(Inspector(task), Scoring(), Wording({"rule.alternatives": "One of $alternatives."}))
    assert "- One of E, N. Applies to everyone." in prompts.rules
