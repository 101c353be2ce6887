"""The shipped environments, built as `make build` builds them."""

import re
import shutil
import tomllib

import pytest

from tests.support.play import assert_references_score_one
from tests.support.projects import CHECKOUT

# The splits that take longest are cut, to bound the time. A smaller split draws on the same seeds.
MAX_TRAIN_COUNTS = {"ward-repair": 20, "ward-repair-hard": 0, "ward-curriculum": 0}
MAX_TEST_COUNTS = {"ward-repair-hard": 8, "ward-curriculum": 10}


@pytest.mark.slow
def test_shipped_environments(project):
    shutil.copytree(CHECKOUT / "environments", project.root / "environments", dirs_exist_ok=True)
    expected_counts = {}
    for path in (project.root / "environments").iterdir():
        text = path.read_text()
        for split, max_counts in (("train", MAX_TRAIN_COUNTS), ("test", MAX_TEST_COUNTS)):
            if path.stem in max_counts:
                text = re.sub(rf"(?m)^{split} = \d+", f"{split} = {max_counts[path.stem]}", text)
        path.write_text(text)
        expected_counts[path.stem] = sum(tomllib.loads(text)["splits"].values())
    built = project.run_subprocess("build", "--json").json
    assert {item["name"]: item["tasks"] for item in built} == expected_counts
    assert len(built) == 5
    for item in built:
        env = project.load_version(item["pin"])
        assert sum(env.reference(task_id).status == "OPTIMAL" for task_id in env.task_ids()) >= 0.99 * len(env)
        assert_references_score_one(env)
    rebuilt = project.run_subprocess("build", "--json").json
    assert [(item["pin"], item["solved"]) for item in rebuilt] == [(item["pin"], 0) for item in built]
