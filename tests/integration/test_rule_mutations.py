"""Dropping or tightening any rule kind, hard or soft, on any one side fails the test of its example."""

import pytest
from msgspec.structs import replace

from rota_assets.solver.formulation.rules import ENCODERS
from rota_assets.textbook.rules import ROW_BUILDERS
from rota_assets.validation.rule_examples import EXAMPLES
from rota_assets.verifier.rules import GROUP_CHECKS, RULE_CHECKS
from rota_assets.world.rules import BaseRule, CompleteWeekends, MaxTotalShifts, MaxWeekends, NotTogether
from tests.support.evaluators import DisagreementError
from tests.support.rule_limits import WEIGHTS, assert_exact_limit

REGISTRIES = {"verifier": [RULE_CHECKS, GROUP_CHECKS], "solver": [ENCODERS], "textbook": [ROW_BUILDERS]}

# These kinds have no limit to tighten. A whole weekend then counts too, and so does the first person on a shift.
TIGHTER_RULES = {CompleteWeekends: MaxWeekends(limit=0), NotTogether: MaxTotalShifts(limit=0)}


def get_registry(side, rule):
    return next(registry for registry in REGISTRIES[side] if type(rule) in registry)


def drop_rule(monkeypatch, side, example):
    monkeypatch.setitem(get_registry(side, example.allowed), type(example.allowed), lambda *_: iter(()))


def tighten_rule(monkeypatch, side, example):
    """Make `side` apply the nearest tighter rule wherever a task has the kind of `example`."""
    rule_type = type(example.allowed)
    tighter_rule = TIGHTER_RULES.get(rule_type, example.forbidden)
    registry = get_registry(side, tighter_rule)
    apply_rule = registry[type(tighter_rule)]

    def substitute_rule(value):
        return replace(tighter_rule, staff=value.staff, weight=value.weight) if isinstance(value, BaseRule) else value

    if rule_type not in registry:  # the verifier's check changes from a group's to a person's
        monkeypatch.delitem(get_registry(side, example.allowed), rule_type)
    monkeypatch.setitem(registry, rule_type, lambda *arguments: apply_rule(*map(substitute_rule, arguments)))


@pytest.mark.parametrize("weight", WEIGHTS)
@pytest.mark.parametrize("mutate_rule", [drop_rule, tighten_rule])
@pytest.mark.parametrize("side", REGISTRIES)
@pytest.mark.parametrize("feature", EXAMPLES)
def test_mutation_is_detected(monkeypatch, feature, side, mutate_rule, weight):
    """The mutated side alone differs, so neither a crash nor a fault of another side passes as a detection."""
    mutate_rule(monkeypatch, side, EXAMPLES[feature])
    with pytest.raises(DisagreementError) as caught:
        assert_exact_limit(EXAMPLES[feature], weight)
    assert len({result for name, result in caught.value.results.items() if name != side}) == 1
