"""Building a version from an author's own ward."""

import io
import zipfile

import polars as pl
import pytest

from rota_assets.core.errors import InputError
from rota_assets.pipeline.jobs.disrupt_base import compute_rows
from rota_assets.pipeline.plan import Plan
from rota_assets.pipeline.project import Project
from rota_assets.pipeline.shards import Shard
from rota_assets.pipeline.spec import Thresholds
from rota_assets.pipeline.stages.checks import check_unsolved_share
from rota_assets.pipeline.stages.generate import _create_generate_job
from tests.support.base_wards import BASE_PATH, BASE_SPEC, NAMES, PRIVATE_TEXTS, build_base
from tests.support.projects import WARD, load_case


def read_plan(project, spec=BASE_SPEC, base=None):
    project.write_spec("own", spec)
    project.write_file(BASE_PATH, build_base() if base is None else base)
    return Plan(Project(project.root), "own")


def find_private_texts(project):
    """Search the store, the card and a wheel. Parquet files and the wheel are searched decompressed too."""
    project.run_cli("show", "own@1", "--html", project.root / "card.html")
    wheel_path = project.run_cli("export", "own@1", "--format", "wheel", "--out", "dist", "--json").json["out"]
    contents = [path.read_bytes() for path in project.glob_store("**/*") if path.is_file()]
    with zipfile.ZipFile(project.root / wheel_path) as wheel:
        contents += map(wheel.read, wheel.namelist())
    contents += [pl.read_parquet(io.BytesIO(data)).write_ndjson().encode() for data in contents if data[:4] == b"PAR1"]
    contents += [(project.root / "card.html").read_bytes(), project.run_cli("show", "own@1", "--json").out.encode()]
    content = b"\n".join(contents).lower()
    return {text for text in PRIVATE_TEXTS if text.lower().encode() in content}


@pytest.mark.parametrize(("knob", "expected"), [("", set()), ("keep_names = true", set(PRIVATE_TEXTS))])
def test_private_text(project, knob, expected):
    read_plan(project, f"{BASE_SPEC}{knob}\n[overrides.train]\ndeclines = 0.5\n")  # an override inherits `base`
    project.build_version()
    assert project.load_version("own@1").splits == {"test": 3, "train": 6}
    assert find_private_texts(project) == expected


def test_preferences_yield_to_the_ward(project):
    """With no pay there is no saving, and with too few staff every task is short-handed."""
    base = build_base(wishes=[])
    base["demand"][1]["count"] = 9
    base["repair"] |= {"agency": [], "call_in_premium": 0}
    for person in base["staff"]:
        person["overtime_wage"] = 0
    read_plan(project, BASE_SPEC.replace("train = 6\n", ""), base)
    project.build_version()
    card = project.run_cli("show", "own@1", "--json").json
    assert (card["tasks"], card["dropped"]) == (3, {"no_saving": 20})


def test_infeasible_seeds_do_not_block():
    """An author's hard rules can contradict a disruption. Unknown seeds still count."""
    for outcome, has_base, expected in (
        ("infeasible", True, True),
        ("infeasible", False, False),
        ("unknown", True, False),
    ):
        seeds = pl.DataFrame({"outcome": ["delivered", outcome, outcome]})
        assert check_unsolved_share(seeds, Thresholds(), has_base=has_base).passed == expected


def test_edit_changes_fingerprint(project):
    before, after = (read_plan(project, base=build_base(notes=notes)) for notes in ("a", "b"))
    assert [name for name, value in before.inputs["tasks"].items() if after.inputs["tasks"][name] != value] == [
        "a task file"
    ]
    assert before.compute_hash() != after.compute_hash()


def test_workers_need_no_file(project):
    """A job's arguments carry the ward, already without its names."""
    plan = read_plan(project)
    (project.root / BASE_PATH).unlink()
    job = _create_generate_job(plan, Shard("test", range(2)))
    assert len(compute_rows(*job.load_arguments())) == 2
    assert NAMES[0] not in str(job.load_arguments())


EMPTY_REPAIR = build_base()["repair"] | {"published": {date: {} for date in build_base()["repair"]["published"]}}


@pytest.mark.parametrize(
    ("spec", "base", "expected_message"),
    [
        *(
            (f"{BASE_SPEC}{key} = {value}", None, f"generator.{key}: not allowed with `base`")
            for key, value in [("preset", '"easy"'), ("Staff", 9), ("days", 7), ("rule-pack", '"uk"'), ("tightness", 1)]
        ),
        (WARD + "keep_names = true", None, "generator.keep_names: requires `base`"),
        (BASE_SPEC + "sicknes = 0.2", None, "did you mean 'sickness'"),
        (BASE_SPEC.replace("Larkspur", "absent"), None, "generator.base: wards/absent.json: no such file"),
        (BASE_SPEC.replace(".json", ".xlsx"), None, "convert the table with `rota import`"),
        (BASE_SPEC, "{", f"generator.base: {BASE_PATH}: line 1, column 2"),
        (BASE_SPEC, load_case("shop"), f"{BASE_PATH}: a base must be a repair task"),
        (BASE_SPEC, build_base(repair=EMPTY_REPAIR), "nothing to disrupt"),
    ],
    ids=range(12),
)
def test_invalid_base_is_explained(project, spec, base, expected_message):
    with pytest.raises(InputError, match=r"own\.toml: ") as error:
        read_plan(project, spec, base)
    assert expected_message in str(error.value)
