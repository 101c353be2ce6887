"""Evaluate a model with Inspect: python examples/inspect_eval.py ward-repair@1 [--model PROVIDER/MODEL]"""

import argparse

import inspect_ai
from inspect_ai.model import Model, ModelOutput, ModelUsage, get_model
from scripted_model import Script, build_reference_script

import rota_assets
from rota_assets.adapters.inspect import rota


def create_scripted_model(script: Script) -> Model:
    """Return an Inspect mock model that replies according to `script`."""

    def generate_output(messages, tools, tool_choice, config) -> ModelOutput:
        reply = script(messages[0].text, sum(message.role == "assistant" for message in messages))
        if isinstance(reply, str):
            output = ModelOutput.from_content("scripted", reply)
        else:
            output = ModelOutput.for_tool_call("scripted", reply.tool, reply.arguments)
        output.usage = ModelUsage()  # otherwise Inspect downloads a tokenizer to count tokens
        return output

    return get_model("mockllm/model", custom_outputs=generate_output, memoize=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pin")
    parser.add_argument("--store")
    parser.add_argument("--model", help="by default, a scripted model that replays the references")
    parser.add_argument("--single-turn", action="store_true")
    parser.add_argument("--limit", type=int, default=3)
    options = parser.parse_args()

    env = rota_assets.load(options.pin, options.store)
    model = options.model or create_scripted_model(build_reference_script(env, "test"))
    [log] = inspect_ai.eval(rota(env, single_turn=options.single_turn), model=model, limit=options.limit)
    if log.status != "success":
        raise SystemExit(1)
    for score in log.results.scores:
        print(f"{score.name}: {score.metrics['mean'].value:.3f}")


if __name__ == "__main__":
    main()
