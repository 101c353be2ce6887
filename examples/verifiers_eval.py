"""Evaluate a model with verifiers: python examples/verifiers_eval.py ward-repair@1 [--model NAME --base-url URL]"""

import argparse
import json
import os
import subprocess
import sysconfig
from contextlib import nullcontext
from pathlib import Path
from secrets import token_hex

from scripted_model import build_reference_script, run_chat_server

import rota_assets


def run_evaluation(base_url: str, *options: str, output_directory: Path = Path("outputs")) -> list[dict]:
    """Run `vf-run` locally with `options` on the model at `base_url`, and return its traces from `output_directory`."""
    scripts_directory, run_name = sysconfig.get_path("scripts"), f"rota-{token_hex(4)}"
    variables = {"PATH": os.pathsep.join([scripts_directory, os.environ["PATH"]])}  # the harness runs uv
    command = [Path(scripts_directory, "vf-run"), "@", Path(__file__).resolve().with_name("verifiers.toml"), *options]
    command += ["--client.base-url", base_url, "--output-dir", output_directory, "--run.name", run_name]
    subprocess.run(command, env=os.environ | variables, stdout=subprocess.DEVNULL, check=True)
    with (output_directory / run_name / "traces.jsonl").open(encoding="utf-8") as file:
        episodes = [json.loads(line) for line in file]
    if failure_count := sum(not episode["ok"] for episode in episodes):
        raise SystemExit(f"{failure_count} of {len(episodes)} rollouts failed; their errors are in {file.name}")
    return [trace for episode in episodes for trace in episode["traces"]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pin")
    parser.add_argument("--store")
    parser.add_argument("--model", default="scripted")
    parser.add_argument("--base-url", help="an OpenAI-style server; by default, one that replays the references")
    parser.add_argument("--single-turn", action="store_true")
    parser.add_argument("--limit", default="3")
    options = parser.parse_args()

    env = rota_assets.load(options.pin, options.store)
    flags = ["--env.taskset.pin", env.pin, "--model", options.model, "-n", options.limit]
    flags += ["--env.taskset.store", options.store] if options.store else []
    flags += ["--env.taskset.single-turn"] if options.single_turn else []
    with (
        nullcontext(options.base_url)
        if options.base_url
        else run_chat_server(build_reference_script(env, "test")) as base_url
    ):
        for trace in run_evaluation(base_url, *flags):
            print(trace["task"]["data"]["id"], trace["metrics"])


if __name__ == "__main__":
    main()
