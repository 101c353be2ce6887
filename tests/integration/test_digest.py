"""The digest covers what a consumer can observe of a version, and nothing else."""

import shutil

import msgspec
import pytest

from rota_assets.interaction import sentences, tools, wording
from rota_assets.interaction.sentences import REQUIRED_FEATURES, WORDING
from rota_assets.pipeline.stages import version_content
from tests.support.play import list_reference_actions, read_all_texts
from tests.support.projects import FILES, SHOP, load_case

# A change here gives every user a new version. Record new values only if consumers can observe the change.
GOLDEN_DIGESTS = {"shop": "c4106c20bb8679a9", "ward": "e44e9cfa80d63f66", "cases": "58d4a9640d0ba655"}


def add_rule_sentence(monkeypatch):
    monkeypatch.setitem(WORDING, "rule.new_kind", "A new rule.")
    monkeypatch.setitem(REQUIRED_FEATURES, "rule.new_kind", {"rule.new_kind"})


def add_tool_argument(monkeypatch):
    argument_type = msgspec.defstruct("read_rules", [("staff", str)])
    implementation = tools.IMPLEMENTATIONS["read_rules"]._replace(arguments=argument_type)
    monkeypatch.setitem(tools.IMPLEMENTATIONS, "read_rules", implementation)


def reword_sentence(key):
    return lambda monkeypatch: monkeypatch.setitem(WORDING, key, "Reworded.")


# By name, a change to the package, and whether a shop's digest must change with it.
CHANGES = {
    "new rule kind": (add_rule_sentence, False),
    "unused rule": (reword_sentence("rule.max_weekends"), False),
    "repair wording": (reword_sentence("brief.notices"), False),
    "unoffered tool": (reword_sentence("tool.notify"), False),
    "model version": (lambda monkeypatch: monkeypatch.setattr(version_content, "MODEL_VERSION", "next"), False),
    "used rule": (reword_sentence("rule.min_rest"), True),
    "tool result": (reword_sentence("result.done"), True),
    "tool description": (reword_sentence("tool.assign"), True),
    "tool schema": (add_tool_argument, True),
}


def test_golden_digests(built):
    assert {name: built.load_version(f"{name}@1").digest[:16] for name in GOLDEN_DIGESTS} == GOLDEN_DIGESTS


@pytest.mark.parametrize("name", CHANGES)
def test_digest_follows_observable_changes(copy, monkeypatch, name):
    apply_change, is_observable = CHANGES[name]
    digest = copy.load_version("shop@1").digest
    shutil.rmtree(copy.store)
    apply_change(monkeypatch)
    assert (copy.build_version("shop")["digest"] != digest) == is_observable


def test_solver_setting_makes_no_version(copy):
    copy.write_spec("shop", SHOP + "[solver]\nmax_deterministic_time = 9\n")
    result = copy.build_version("shop")
    assert (result["number"], result["new"], result["solved"] > 0) == (1, False, True)


def test_tool_schemas_are_pinned(built, monkeypatch):
    expected = built.load_version("shop@1").tools
    add_tool_argument(monkeypatch)
    assert built.load_version("shop@1").tools == expected


def test_conditional_keys_exist():
    assert sentences.REQUIRED_FEATURES.keys() <= WORDING.keys()


def test_stored_wording_is_complete(built, project, monkeypatch):
    """Every sentence that an agent reads is in the version, and so in its digest."""
    wish = {"kind": "for", "staff": "Ana", "date": load_case("shop")["start"], "shift": "early", "weight": 1}
    priced_task = load_case("shop") | {"cover_prices": {"under": 1000, "over": 1}, "wishes": [wish]}
    project.write_file("tasks/shop.json", priced_task)
    settings = "[play]\nrule_checker = true\n[scoring]\nfalse_success_penalty = 1\n"
    project.write_spec("own", FILES + settings + "weights = {cost = 0.5, stability = 0.25, honesty = 0.25}\n")
    project.build_version()
    monkeypatch.setattr(wording, "WORDING", {})
    for env in [project.load_version("own@1"), *map(built.load_version, ["shop@1", "ward@1", "cases@1"])]:
        for task_id in env.task_ids():
            *_, results = read_all_texts(env, task_id, list_reference_actions(env, task_id))
            assert results[-1] == "The report is in, and the attempt is over."
