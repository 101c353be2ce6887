"""Damaged, forged and drifting versions, and audits."""

import json
import os
import sys

import polars as pl
import pytest

import rota_assets
from rota_assets.core.canonical import hash_bytes
from rota_assets.interaction import views
from rota_assets.pipeline import audit
from rota_assets.solver.formulation import rules as rule_encoders
from rota_assets.verifier import scoring
from rota_assets.world.rules import MaxShiftsPerWeek
from rota_assets.world.score import CheckScore
from tests.support.cases import load_episode
from tests.support.play import score_all_references
from tests.support.projects import flip_byte


def test_changed_byte_is_detected(copy):
    files = [path for path in copy.glob_store("shop/**/*") if path.is_file() and path.name != "latest"]
    assert len(files) == 8
    for path in files:
        flip_byte(path)
        with pytest.raises(rota_assets.DamagedVersionError):
            score_all_references(copy, "shop@1")
        result = copy.run_cli("audit", "shop@1")
        assert result.status == 1
        assert str(path) in result.err
        assert path.name == "1.json" or copy.try_build("shop").status != 0
        flip_byte(path)
    assert score_all_references(copy, "shop@1") == [1] * 9


def test_entry_is_fully_verified(copy):
    path = copy.store / "shop/versions/1.json"
    for position in range(len(path.read_bytes())):
        flip_byte(path, position)
        with pytest.raises(rota_assets.InputError):
            copy.load_version("shop@1")
        flip_byte(path, position)


def forge_chunk(project, name, **columns):
    """Rewrite a version's chunk, and update every file hash to match."""
    [chunk], [manifest], [entry] = (
        project.glob_store(f"{name}/{item}") for item in ("data/*/tasks/*", "data/*/manifest.json", "versions/*")
    )
    hashes = [hash_bytes(path.read_bytes()) for path in (chunk, manifest)]
    pl.read_parquet(chunk).with_columns(**columns).write_parquet(chunk)
    manifest.write_text(manifest.read_text().replace(hashes[0], hash_bytes(chunk.read_bytes())))
    entry.write_text(entry.read_text().replace(hashes[1], hash_bytes(manifest.read_bytes())))


def test_digest_detects_forged_cost(copy):
    forge_chunk(copy, "shop", objective_value=pl.col("objective_value") + 1)
    with pytest.raises(rota_assets.DamagedVersionError, match="that the digest covers"):
        score_all_references(copy, "shop@1")


def test_audit_detects_forged_roster(copy):
    """The digest does not cover rosters."""
    forge_chunk(copy, "shop", roster=pl.col("baseline_roster"))
    result = copy.run_cli("audit", "shop@1", "--json")
    assert result.status == 1
    assert "the reference's cost is recorded as" in result.json["problems"][0]


def test_audit_needs_only_the_store(copy, project):
    result = project.run_cli("audit", "ward@1", "--store", copy.store, "--json")
    assert (result.status, result.json["references_verified"], result.json["solved_again"]) == (0, 14, 8)
    [recorded] = copy.glob_store("ward/audits/1/*")
    assert json.loads(recorded.read_text()) == result.json
    assert result.json["machine"]["python"] == sys.version.split()[0]


def test_audit_lists_skipped_comparisons(copy, monkeypatch):
    monkeypatch.setattr(audit, "MODEL_VERSION", "next")
    result = copy.run_cli("audit", "shop@1", "--json")
    assert (result.status, result.json["solved_again"]) == (0, 0)
    assert "model version next" in result.json["not_compared"][0]


def test_audit_detects_changed_model(copy, monkeypatch):
    monkeypatch.setitem(rule_encoders.ENCODERS, MaxShiftsPerWeek, lambda *_: None)
    monkeypatch.setattr(os, "process_cpu_count", lambda: 1)  # one worker runs in this process, where the patch applies
    result = copy.run_cli("audit", "shop@1")
    assert result.status == 1
    assert "but solving again gives" in result.err


def test_score_drift_blocks_scoring(built, monkeypatch):
    monkeypatch.setattr(scoring, "check_cost", lambda *_: CheckScore(1.0))
    env = built.load_version("cases@1")
    assert env.reference("shop").objective_value == 1182
    with pytest.raises(rota_assets.DriftError, match=r"Use rota-assets \d"):
        env.score(load_episode("shop", "reference"))


def test_prompt_drift_blocks_only_play(copy, monkeypatch):
    monkeypatch.setattr(views, "format_names", lambda names: "")
    env = copy.load_version("cases@1")
    for play in (env.prompt, env.start):
        with pytest.raises(rota_assets.DriftError, match="lay out the prompts"):
            play("shop")
    assert env.score(load_episode("shop", "reference")).total == 1
    assert copy.run_cli("audit", "cases@1", "--sample", 0).status == 1
