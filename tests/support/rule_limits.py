"""Check that all three sides put a rule's limit exactly where its example has it."""

from msgspec.structs import replace

from rota_assets.validation.rule_examples import EXAMPLE_TASK, UNBOUND_ID, build_row_roster, build_rule_task
from rota_assets.verifier.inspection import Inspector
from tests.support.evaluators import assert_sides_agree

WEIGHTS = [None, 1000]  # hard and soft


def inspect_on_all_sides(task, roster):
    """Return the verifier's inspection of `roster`, after asserting that both models agree with it."""
    assert_sides_agree(task, [roster])
    return Inspector(task).inspect_roster(roster)


def assert_exact_limit(example, weight, template=EXAMPLE_TASK):
    """Assert that at `weight` only the forbidden rule of `example` has units, and only if it binds those who work."""

    def has_units(rule, row, **changes):
        task = build_rule_task(replace(rule, weight=weight), row, template, example.partner_row)
        task = replace(task, rules=(replace(task.rules[0], **changes),))
        inspection = inspect_on_all_sides(task, build_row_roster(task, row, partner_row=example.partner_row))
        findings = [finding for finding in inspection.findings if finding.staff != UNBOUND_ID]
        soft_items = [item for item in inspection.unmerged_cost_items if item.rule and UNBOUND_ID not in item.staff_ids]
        assert not (soft_items if weight is None else findings)
        assert all(finding.code == rule.kind for finding in findings)
        assert all(item.date in item.message and item.staff in item.message for item in findings if item.staff)
        return bool(findings or soft_items)

    assert not has_units(example.allowed, example.row)
    assert has_units(example.forbidden, example.forbidden_row)
    if example.forbidden.staff is None:  # otherwise the kind requires `staff`
        assert has_units(example.forbidden, example.forbidden_row, staff=None)
    assert not has_units(example.forbidden, example.forbidden_row, staff=(UNBOUND_ID,))
    assert not has_units(example.forbidden, example.forbidden_row, staff=())
