"""The files family fills the splits that `paths` names."""

from tests.support.builds import assert_build_fails
from tests.support.projects import load_case

SPEC = 'family = "files"\n[generator.paths]\nTrain = ["train/*.json"]\ntest = ["test/*.json"]\n'


def write_tasks(project, spec=SPEC, **test_fields):
    project.write_spec("own", spec)
    project.write_file("train/shop.json", load_case("shop"))
    project.write_file("test/other.json", load_case("shop") | test_fields)


def test_files_fill_named_splits(project):
    """Moving a file to another split must not reuse its cached row."""
    write_tasks(project, id="other", notes="differs")
    project.build_version()
    project.write_spec("own", SPEC.replace("Train =", "dev ="))
    project.build_version()
    for pin, split in (("own@1", "train"), ("own@2", "dev")):
        env = project.load_version(pin)
        assert {name: env.task_ids(name) for name in env.splits} == {
            split: [load_case("shop")["id"]],
            "test": ["other"],
        }


def test_file_in_two_splits(project):
    write_tasks(project, SPEC.replace("test/*", "*/*"))
    assert_build_fails(project, 2, "own.toml: generator.paths: train/shop.json is in both `test` and `train`")


def test_task_in_two_splits(project):
    write_tasks(project, id="other")
    assert_build_fails(project, 2, "test/other.json and train/shop.json are the same task")


def test_invalid_split_name(project):
    write_tasks(project, SPEC.replace("Train", '"../up"'))
    assert_build_fails(project, 2, "generator.paths: '../up' must be")
