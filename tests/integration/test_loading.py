"""Loading a version: pins, withdrawal, other processes and import cost."""

import pickle
import subprocess
import sys

import polars as pl
import pytest

import rota_assets
from rota_assets.world import task as task_module
from tests.support.cases import load_episode
from tests.support.play import score_all_references, score_reference
from tests.support.projects import CASES, SHOP, create_fork_pool


def test_pin_forms(built, monkeypatch):
    env = built.load_version("shop@1")
    pins = [env.pin, "shop@latest", f"shop@sha256:{env.digest[:12]}", f"shop@1+sha256:{env.digest[:20].upper()}"]
    assert [built.load_version(pin).digest for pin in pins] == [env.digest] * 4
    monkeypatch.setenv("ROTA_STORE", built.store.as_uri())
    assert rota_assets.load("shop@1").pin == f"shop@1+sha256:{env.digest}"


@pytest.mark.parametrize(
    ("pin", "expected"),
    [
        ("shop", r"not a pin. Choose from:\n  shop@1\+sha256:"),
        ("shop@2", "is not in the store"),
        ("shop@0", "is not in the store"),
        ("shop@1+sha256:000000000000", "is not in the store"),
        ("shop@sha256:0123", "12 or more digits"),
        ("shoop@1", "did you mean 'shop'"),
        ("../shop@1", "is not a pin"),
    ],
)
def test_invalid_pin_is_refused(built, pin, expected):
    with pytest.raises(rota_assets.InputError, match=expected):
        built.load_version(pin)


def test_tasks_and_references(built):
    """The tables can also be read with polars alone."""
    env = built.load_version("shop@1")
    assert (len(env), env.splits) == (9, {"test": 3, "train": 6})
    task_id = env.task_ids("test")[0]
    reference = env.reference(task_id)
    assert (env.task(task_id).id, reference.task_family, reference.split) == (task_id, "weekly-rota", "test")
    assert (reference.solver["name"], reference.solver["num_workers"]) == ("rota-assets on OR-Tools", 1)
    frame = pl.read_parquet(built.store / "shop/data/*/tasks/*.parquet")
    assert frame.filter(task_id=task_id)["objective_value"].item() == reference.objective_value
    for invalid_call in (lambda: env.task("none"), lambda: env.task_ids("dev")):
        with pytest.raises(rota_assets.InputError):
            invalid_call()


def test_lookup_across_chunks(project):
    project.write_spec("shop", SHOP.replace("train = 6", "train = 300"))
    project.build_version()
    assert len(project.glob_store("shop/data/*/tasks/*")) == 5
    assert score_all_references(project, "shop@1") == [1] * 303
    assert [item in project.load_version("shop@1") for item in ("", "weekly-rota-8", "zzz")] == [False] * 3


def test_withdrawal(copy):
    """A withdrawn version keeps its data, leaves `latest`, and gives the reason."""
    copy.write_spec("shop", SHOP + '[scoring]\ncost = "ratio"\n')
    assert copy.build_version("shop")["number"] == 2
    assert copy.run_cli("withdraw", "shop@2", "--reason", "wrong scoring").status == 0
    with pytest.raises(rota_assets.WithdrawnError, match="wrong scoring"):
        copy.load_version("shop@2")
    assert len(copy.load_version("shop@2", allow_withdrawn=True).task_ids()) == 9
    assert "wrong scoring" in copy.try_build("shop").err
    listed = [
        (item["number"], item["latest"], item["withdrawn"])
        for item in copy.run_cli("list", "--json").json
        if item["name"] == "shop"
    ]
    assert listed == [(1, True, None), (2, False, "wrong scoring")]
    copy.run_cli("withdraw", "shop@1", "--reason", "also wrong")
    with pytest.raises(rota_assets.WithdrawnError, match="also wrong"):
        copy.load_version("shop@latest")


def test_damaged_entry_is_isolated(copy):
    for path in ("shop/versions/1.json", "ward/latest"):
        (copy.store / path).write_text("garbage")
    listed = copy.run_cli("list", "--json")
    assert (listed.status, [item["name"] for item in listed.json]) == (1, ["cases", "ward"])
    assert "shop/versions/1.json is damaged" in listed.err
    assert (
        copy.build_version("shop")["number"],
        copy.build_version("ward")["number"],
        copy.load_version("ward@latest").number,
    ) == (2, 1, 1)


def test_scores_use_stored_utc_offsets(built, monkeypatch):
    monkeypatch.setattr(task_module, "compute_utc_offsets", lambda *_: pytest.fail("the time-zone database was read"))
    assert built.load_version("cases@1").score(load_episode("repair-clock-change", "reference")).total == 1


def test_episode_from_other_version(built):
    env, played = built.load_version("cases@1"), load_episode("shop", "reference")
    assert [env.score(played | {"version": item}).total for item in (env.digest, env.pin, None)] == [1, 1, 1]
    foreign = played | {"version": built.load_version("shop@1").digest}
    assert (env.score(foreign).total, env.score(foreign).checks["L1"].findings[0].code) == (0, "other_version")
    assert env.score(foreign, any_version=True).total == 1


@pytest.mark.filterwarnings("ignore:.*fork")
def test_environment_in_forked_workers(built):
    env = built.load_version("ward@1")
    ids = env.task_ids()
    assert pickle.loads(pickle.dumps(env)).pin == env.pin
    with create_fork_pool() as pool:
        assert list(pool.map(score_reference, [env] * 14, ids, timeout=60)) == [1] * 14


@pytest.mark.parametrize(
    "code",
    [
        "from rota_assets import load; env = load('ward@1'); assert env.score(next(env.reference_episodes())).total",
        "assert run(['--help']) == run(['list']) == run(['build']) == 0",
        f"assert run(['check', {str(CASES / 'tasks/shop.json')!r}, {str(CASES / 'references.json')!r}]) == 1",
    ],
    ids=["load", "help, list and a build with nothing to do", "check"],
)
def test_consumers_import_no_loaded_library(built, code):
    loaded = "{'dagster', 'ortools', 'pandera', 'pandas', 'polars'} & set(sys.modules)"
    script = f"import sys; from rota_assets.cli.main import run_cli as run; {code}; assert not {loaded}, {loaded}"
    subprocess.run([sys.executable, "-c", script], cwd=built.root, check=True, capture_output=True)
