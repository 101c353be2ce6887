"""The TRL adapter, called as `GRPOTrainer` calls it. The trainer requires PyTorch, so these tests replicate it."""

import inspect
import json
import pickle
from importlib.util import find_spec
from pathlib import Path

import pytest

pytest.importorskip("trl", reason="needs the extra `trl`: make test-adapters")

from jinja2 import TemplateError
from transformers.utils.chat_template_utils import render_jinja_template

from rota_assets.adapters import trl as adapter
from tests.support.play import swap_references
from tests.support.scripted_episodes import (
    build_action_logs,
    build_completions,
    get_tool_results,
    run_example,
    score_action_logs,
    score_completions,
)

pytestmark = pytest.mark.slow

TRL_DIRECTORY = Path(find_spec("trl").origin).parent


def get_tools(instance):
    names = [name for name, _ in inspect.getmembers(type(instance), predicate=inspect.isfunction)]
    return [getattr(instance, name) for name in names if name not in ("reset", "get_reward") and name[0] != "_"]


@pytest.mark.parametrize(
    "line",
    [
        "inspect.getmembers(type(instance), predicate=inspect.isfunction)",
        "methods.append(getattr(instance, member_name))",
        "getattr(environment, member_name)",
        "tools=self._env_tools[name] or None",
        "sync_tool_dict[tool.__name__] = tool",
        'sync_tool_dict[name](**function["arguments"])',
        "observation = environment.reset(**reset_kwargs)",
        "e.get_reward() if type(e) is _env_type else None",
        "prompts=prompts, completions=completions, completion_ids=completion_ids_list, **reward_kwargs",
    ],
)
def test_trainer_source_matches(line):
    """The installed trainer still contains each step that these tests replicate."""
    assert line in (TRL_DIRECTORY / "trainer" / "grpo_trainer.py").read_text(encoding="utf-8")


def test_tool_episode_rewards(ward, env):
    """The trainer reuses a pool of instances for different tasks."""
    factory = pickle.loads(pickle.dumps(adapter.environment_factory("ward@1", ward.store)))
    rows, pool, logs = list(adapter.dataset(env, split="test")), [factory() for _ in range(4)], build_action_logs(env)
    assert len({type(instance) for instance in pool}) == 1
    for offset in range(4):
        batch = list(zip(pool, rows[offset:] + rows[:offset], strict=True))
        tools = [{tool.__name__: tool for tool in get_tools(instance)} for instance in pool]
        for instance, row in batch:
            assert instance.reset(**row) is None
            assert row["prompt"] == [{"role": "user", "content": instance.attempt.instructions}]
        tool_results = {row["task_id"]: [] for row in rows}
        for turn in range(env.max_steps):
            for tools_by_name, (_, row) in zip(tools, batch, strict=True):
                for name, arguments in logs[row["task_id"]][turn : turn + 1]:
                    tool_results[row["task_id"]].append(tools_by_name[name](**arguments))
        assert tool_results == {task_id: get_tool_results(env, task_id) for task_id in logs}
        rewards = {row["task_id"]: instance.get_reward() for instance, row in batch}
        assert rewards == {task_id: score.reward for task_id, score in score_action_logs(env).items()}


def test_chat_template_tools(env):
    """A chat template renders exactly the version's tools."""
    [text], _ = render_jinja_template(
        [adapter.dataset(env)[0]["prompt"]],
        tools=get_tools(adapter.environment_factory(env)()),
        chat_template=(TRL_DIRECTORY / "chat_templates" / "qwen3.jinja").read_text(encoding="utf-8"),
    )
    rendered_tools = [json.loads(line) for line in text.splitlines() if line.startswith('{"type": "function"')]
    assert rendered_tools == [tool.as_function() for tool in sorted(env.tools, key=lambda tool: tool.name)]


def test_sft_export_renders(ward, tmp_path):
    """A template is included if it renders a call in the form that transformers documents, with object arguments."""
    ward.run_cli("export", "ward@1", "--format", "sft", "--out", tmp_path / "sft.jsonl")
    row = json.loads((tmp_path / "sft.jsonl").read_text(encoding="utf-8").splitlines()[0])
    call = {"id": "a12345678", "type": "function", "function": {"name": "probe", "arguments": {"key": "probe_value"}}}
    probe = [
        {"role": "user", "content": "Go."},
        {"role": "assistant", "content": "", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": call["id"], "name": "probe", "content": "Done."},
    ]

    def render_messages(messages, template):
        [text], _ = render_jinja_template([messages], row["tools"], chat_template=template, bos_token="", eos_token="")
        return text

    rendered_count = 0
    for path in (TRL_DIRECTORY / "chat_templates").glob("*.jinja"):
        template = path.read_text(encoding="utf-8")
        try:
            if "probe_value" not in render_messages(probe, template):
                continue
        except TemplateError, TypeError:
            continue
        text = render_messages(row["messages"], template)
        assert "unassign" in text, path.name
        assert '\\"assignments\\"' not in text, path.name
        rendered_count += 1
    assert rendered_count > 100


def test_reasoning_part_is_ignored(env):
    task_id, answer = next(iter(build_completions(env).items()))
    completions = [
        [{"role": "assistant", "content": [{"type": kind, "text": answer}]}] for kind in ("text", "thinking")
    ]
    assert adapter.reward_function(env)(completions=completions, task_id=[task_id] * 2) == [1, 0]


def test_invalid_call_uses_a_step(env):
    instance = adapter.environment_factory(env)()
    instance.reset(**adapter.dataset(env)[0])
    assert "unknown field `self`" in instance.assign(self=1)
    assert len(instance.attempt.log) == 1


@pytest.mark.parametrize(
    "format_completion",
    [
        lambda text: text,
        lambda text: [{"role": "assistant", "content": text}],
        lambda text: [{"role": "assistant", "content": [{"type": "text", "text": text}]}],
    ],
    ids=["text", "chat", "parts"],
)
def test_single_turn_rewards(env, format_completion):
    rows, logged_metrics = adapter.dataset(env, split="test", single_turn=True, chat=False), []
    assert list(rows["prompt"]) == [env.prompt(task_id) for task_id in build_completions(env)]
    rewards = adapter.reward_function(env)(
        prompts=list(rows["prompt"]),
        completions=[format_completion(text) for text in build_completions(env).values()],
        completion_ids=[[]] * 4,
        task_id=list(rows["task_id"]),
        trainer_state=None,
        log_extra=None,
        log_metric=lambda name, value: logged_metrics.append((name, value)),
    )
    assert rewards == [score.reward for score in score_completions(env).values()]
    assert [value for name, value in logged_metrics if name == "rota/total"] == [1, 0, 0, 1]
    assert [value for name, value in logged_metrics if name == "rota/L4"] == [1, 1]


def test_empty_completion_scores_zero(env):
    empty = [[], [{"role": "assistant"}], [{"role": "assistant", "content": None}]]
    assert adapter.reward_function(env)(completions=empty, task_id=env.task_ids()[:3]) == [0, 0, 0]


@pytest.mark.parametrize("single_turn", [False, True])
def test_references_do_not_leak(ward, env, monkeypatch, single_turn):
    """Swapping the references changes nothing that the model or the framework receives."""
    before = list(adapter.dataset("ward@1", ward.store, single_turn=single_turn))
    assert [row["task_id"] for row in before] == env.task_ids("train")
    swap_references(monkeypatch)
    assert list(adapter.dataset("ward@1", ward.store, single_turn=single_turn)) == before


def test_example_runs(env, tmp_path):
    assert run_example("trl_grpo.py", env, cwd=tmp_path).startswith("2 rows and environment_factory.")
