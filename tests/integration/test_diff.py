"""What `rota diff` reports of two versions."""

import json
import shutil
from copy import deepcopy

import msgspec
import pytest

from rota_assets.interaction.sentences import WORDING
from rota_assets.store.publish import publish_version
from rota_assets.store.store import Store
from rota_assets.verifier import scoring
from rota_assets.world.score import CheckScore
from tests.support.projects import FILES, SHOP, WARD, load_case
from tests.support.stored_play import STORED


@pytest.mark.parametrize(
    ("spec", "reason", "splits", "verdict", "tasks"),
    [
        (SHOP, None, ["test", "train"], "Yes", {"same": 9}),
        (
            SHOP.replace("= 6", "= 8"),
            "spec.splits.train",
            ["test"],
            "In part: on test, yes; on train, only task by task, over the 6",
            {"same": 9, "added": 2},
        ),
        (SHOP + '[scoring]\ncost = "ratio"', "spec.scoring.cost", [], "No: the scoring settings differ", {"same": 9}),
        (SHOP + "[play]\nmax_steps = 20", "spec.play.max_steps", [], "No: agents get other prompts", {"same": 9}),
        (SHOP + "staff = 5", "spec.generator.staff", [], "No: they share no task", {"added": 9, "removed": 9}),
    ],
    ids=range(5),
)
def test_verdict_and_reasons(copy, spec, reason, splits, verdict, tasks):
    copy.write_spec("shop", spec)
    copy.build_version("shop")
    diff = copy.run_cli("diff", "shop@1", "shop@latest", "--json").json
    assert reason in [item["what"] for item in diff["reasons"]] if reason else not diff["reasons"]
    assert (diff["comparable_splits"], diff["comparable"]) == (splits, len(splits) == 2)
    assert diff["verdict"].startswith(verdict)
    assert {kind: count for kind, count in diff["tasks"].items() if count} == tasks
    assert verdict[:20] in copy.run_cli("diff", "shop@1", "shop@latest").out


@pytest.mark.parametrize(
    ("setting", "value"),
    [
        ("scoring.false_success_penalty", 0.5),
        ("scoring.future_setting", 1),
        ("play.revision", 99),
        ("play.future_setting", 1),
        ("play.max_steps", 20),
        ("play.tools", ["submit_report"]),
        ("verifier_version", "next"),
        ("future_setting", 1),
    ],
)
def test_every_setting_is_compared(built, project, setting, value):
    version = built.load_version("shop@1").version
    identity = deepcopy(version.manifest.identity)
    section, _, key = setting.rpartition(".")
    (identity[section] if section else identity)[key] = value
    files = [(path, version.read_file(path)) for path in version.manifest.files]
    for manifest in (version.manifest, msgspec.structs.replace(version.manifest, identity=identity)):
        publish_version(Store(project.store), "shop", manifest, files)
    result = project.run_cli("diff", "shop@1", "shop@2", "--json").json
    assert (result["comparable"], setting in result["verdict"], "alike" in result["verdict"]) == (False, True, False)


def test_changed_reward(copy):
    copy.write_spec("ward", WARD + "[scoring]\nfalse_success_penalty = 0.5")
    copy.build_version("ward")
    verdict = copy.run_cli("diff", "ward@1", "ward@2", "--json").json["verdict"]
    assert verdict.startswith("No: the scoring settings differ")
    assert "scoring.false_success_penalty" in verdict


def test_edited_task_file(copy):
    copy.write_file("tasks/shop.json", load_case("shop") | {"rules": []})
    copy.build_version("cases")
    diff = copy.run_cli("diff", "cases@1", "cases@2", "--json").json
    assert [item["what"] for item in diff["reasons"]] == ["a task file"]
    assert "objective_value 1182 → " in diff["examples"]["task_changed"][0]["detail"]


def test_changed_verifier(copy, monkeypatch):
    """Nobody raised the verifier's version, but the probes' scores differ."""
    monkeypatch.setattr(scoring, "check_cost", lambda *_: CheckScore(1.0))
    shutil.rmtree(copy.root / ".rota" / "built")
    assert copy.build_version("shop")["number"] == 2
    assert copy.run_cli("diff", "shop@1", "shop@2", "--json").json["verdict"].startswith("No: the verifier changed")


def test_new_feature_keeps_shared_tasks_comparable(project):
    """The second version stores more wording and probes, but none that the shared task uses."""
    project.write_spec("own", FILES)
    for task in (load_case("shop") | {"rules": []}, load_case("shop") | {"id": "other"}):
        project.write_file(f"tasks/{task['id']}.json", task)
        project.build_version()
    diff = project.run_cli("diff", "own@1", "own@2", "--json").json
    assert diff["verdict"] == "In part: on test, only task by task, over the 1 that are the same."


def test_cost_items_are_a_prompt_change(project, monkeypatch):
    """The versions agree on every sentence that both store, but only the second one's `read_totals` has items."""
    project.write_file("tasks/shop.json", load_case("shop"))
    project.write_spec("own", FILES)
    with monkeypatch.context() as patch:
        patch.delitem(WORDING, "totals.item")
        project.build_version()
    project.write_spec("own", FILES + "[solver]\nmax_deterministic_time = 9\n")
    project.build_version()
    assert (
        project.run_cli("diff", "own@1", "own@2", "--json").json["verdict"].startswith("No: agents get other prompts")
    )


def test_format_1_against_format_2(project):
    shutil.copytree(STORED / "store", project.store)
    spec = project.load_version("weekly-rota@1").version.manifest.provenance.spec
    tables = {"family": spec["family"], "salt": "", "splits": spec["splits"], "generator": spec["generator"]}
    project.write_spec("weekly-rota", "".join(format_toml_line(*item) for item in tables.items()))
    assert project.build_version()["number"] == 2
    diff = project.run_cli("diff", "weekly-rota@1", "weekly-rota@2", "--json").json
    assert {change: count for change, count in diff["tasks"].items() if count} == {"same": sum(spec["splits"].values())}
    assert {"what": "format", "first": "1", "second": "2"} in diff["reasons"]
    assert "solver.opening_share" not in [reason["what"] for reason in diff["reasons"]]
    assert diff["verdict"].startswith("No: agents get other prompts, tools or step limits, or their replies are parsed")


def format_toml_line(key, value):
    if isinstance(value, dict):
        return "".join(format_toml_line(f"{key}.{name}", item) for name, item in value.items())
    return f"{key} = {json.dumps(value)}\n"
