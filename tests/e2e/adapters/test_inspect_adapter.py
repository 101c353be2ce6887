"""The Inspect adapter, run by Inspect with a scripted model."""

import pytest

pytest.importorskip("inspect_ai", reason="needs the extra `inspect`: make test-adapters")

import inspect_ai
from inspect_ai.log import read_eval_log
from inspect_ai.tool import ToolParams
from inspect_eval import create_scripted_model

from rota_assets.adapters.inspect import rota, rota_scorer
from rota_assets.adapters.loading import get_store_location
from rota_assets.core.errors import InputError
from rota_assets.interaction.attempt import Action
from tests.support.play import stringify_values, swap_references
from tests.support.projects import ProjectDirectory
from tests.support.scripted_episodes import (
    MAX_STEPS,
    SPEC,
    build_script,
    get_expected_metrics,
    get_tool_results,
    run_example,
    run_python,
    score_action_logs,
    score_completions,
)

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("isolated_user_directories")]


def run_eval(task, script, **options):
    [log] = inspect_ai.eval(task, model=create_scripted_model(script), display="none", **options)
    assert log.status == "success", log.error
    return log


def get_metrics_by_task(log):
    return {sample.id: sample.scores["rota_scorer"].value for sample in log.samples}


def test_tool_episode_scores(env):
    log, scores = run_eval(rota(env), build_script(env), epochs=2), score_action_logs(env)
    assert get_metrics_by_task(log) == {task_id: get_expected_metrics(score) for task_id, score in scores.items()}
    for sample in log.samples:
        assert [message.text for message in sample.messages if message.role == "tool"] == get_tool_results(
            env, sample.id
        )
        assert env.score(sample.scores["rota_scorer"].metadata["episode"]) == scores[sample.id]
    events = read_eval_log(log.location, resolve_attachments=True).samples[0].events  # long texts are attachments
    offered_tools = next(event.tools for event in events if event.event == "model")
    assert [(tool.name, tool.description, tool.parameters) for tool in offered_tools] == [
        (tool.name, tool.description, ToolParams(**tool.parameters)) for tool in env.tools
    ]
    means = {score.name: score.metrics["mean"].value for score in log.results.scores}
    assert (means["total"], means["L2"], means["L4"]) == (1.875 / 4, 0.5, 1)  # L4 is judged on two of the four


def test_single_turn_scores(ward, env):
    log = run_eval(rota("ward@1", ward.store, single_turn=True), build_script(env))
    assert get_metrics_by_task(log) == {
        task_id: get_expected_metrics(score) for task_id, score in score_completions(env).items()
    }
    assert log.eval.task_version == env.pin


@pytest.mark.parametrize(("reply", "turns"), [("I give up.", 1), (Action("no_such_tool", {}), MAX_STEPS)])
def test_no_valid_tool_call(env, reply, turns):
    """A model that never calls an existing tool is stopped, and scores 0."""
    [sample] = run_eval(rota(env), lambda *_: reply, limit=1).samples
    assert sum(message.role == "assistant" for message in sample.messages) == turns
    assert sample.scores["rota_scorer"].value["total"] == 0


@pytest.mark.parametrize("single_turn", [False, True])
def test_registry_name_and_rescoring(ward, env, tmp_path, single_turn):
    task_args = {"pin": "ward@1", "store": str(ward.store), "single_turn": single_turn}
    log = run_eval("rota_assets/rota", build_script(env), task_args=task_args)
    expected = score_completions(env) if single_turn else score_action_logs(env)
    rescored_path = tmp_path / "rescored.eval"
    options = ["--scorer=rota_assets/rota_scorer", "-S", f"pin={env.pin}", "-S", f"store={ward.store}"]
    run_python(
        "-m",
        "inspect_ai",
        "score",
        log.location,
        *options,
        "--action=overwrite",
        "--output-file",
        rescored_path,
        cwd=".",
    )
    assert get_metrics_by_task(read_eval_log(rescored_path)) == {
        task_id: get_expected_metrics(score) for task_id, score in expected.items()
    }


@pytest.fixture(scope="module")
def other_env(tmp_path_factory):
    """The same tasks under another digest."""
    project = ProjectDirectory(
        tmp_path_factory.mktemp("other"), ward=SPEC.replace(f"max_steps = {MAX_STEPS}", "max_steps = 50")
    )
    project.build_version()
    return project.load_version("ward@1")


@pytest.mark.parametrize("evidence", ["sample metadata", "first score", "initial prompt"])
def test_other_version_is_rejected(env, other_env, evidence):
    log = run_eval(rota(env), build_script(env), limit=1, score=evidence != "initial prompt")
    if evidence != "sample metadata":
        log.samples[0].metadata.clear()

    def rescore_log(environment, **options):
        scorer = rota_scorer(environment.pin, get_store_location(environment), **options)
        return get_metrics_by_task(inspect_ai.score(log, scorer, action="overwrite", display="none"))

    with pytest.raises(InputError, match="was played on"):
        rescore_log(other_env)
    with pytest.raises(InputError, match="single_turn=True contradicts"):
        rescore_log(env, single_turn=True)
    assert [metrics["total"] for metrics in rescore_log(env).values()] == [1]
    assert rescore_log(other_env, any_version=True) == rescore_log(env)


def test_stringified_arguments(env):
    script = build_script(env)

    def get_stringified_call(prompt, turn):
        tool, arguments = script(prompt, turn)
        if tool == "read_roster":
            arguments = {"staff": "null", "published": "True"}
        return Action(tool, stringify_values(arguments))

    [sample] = run_eval(rota(env), get_stringified_call, limit=1).samples
    assert [message.error for message in sample.messages if message.role == "tool" and message.error] == []
    assert sample.scores["rota_scorer"].value["total"] == 1


@pytest.mark.parametrize("single_turn", [False, True])
def test_references_do_not_leak(ward, monkeypatch, single_turn):
    """Swapping the references changes nothing that the model or the framework receives."""

    def get_samples():
        task = rota("ward@1", ward.store, single_turn=single_turn)
        return [sample.model_dump() for sample in task.dataset], task.metadata

    before = get_samples()
    swap_references(monkeypatch)
    assert get_samples() == before


def test_example_runs(env, tmp_path):
    assert "total: 1.000" in run_example("inspect_eval.py", env, cwd=tmp_path)
