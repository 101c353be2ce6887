"""Train a model with TRL's GRPO: python examples/trl_grpo.py ward-repair@1 --model Qwen/Qwen3-0.6B"""

import argparse

import rota_assets
from rota_assets.adapters import trl as rota


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pin")
    parser.add_argument("--store")
    parser.add_argument("--model", help="a name or directory; without it, only print the trainer's inputs")
    parser.add_argument("--single-turn", action="store_true")
    parser.add_argument("--steps", type=int, default=100)
    parser.add_argument("--generations", type=int, default=8)
    parser.add_argument("--max-tokens", type=int, default=32768, help="per completion, including tool results")
    parser.add_argument("--cpu", action="store_true")
    options = parser.parse_args()

    env = rota_assets.load(options.pin, options.store)
    rows = rota.dataset(env, single_turn=options.single_turn)
    if options.single_turn:
        reward_options = {"reward_funcs": rota.reward_function(env)}
    else:
        reward_options = {"environment_factory": rota.environment_factory(env)}
    if options.model is None:
        print(
            f"{len(rows)} rows and {', '.join(reward_options)}. The first prompt:\n\n{rows[0]['prompt'][0]['content']}"
        )
        return

    from trl import GRPOConfig, GRPOTrainer

    config = GRPOConfig(
        output_dir="outputs/grpo",
        max_steps=options.steps,
        num_generations=options.generations,
        per_device_train_batch_size=options.generations,
        max_completion_length=options.max_tokens,
        max_tool_calling_iterations=env.max_steps,
        use_cpu=options.cpu,
        bf16=not options.cpu,
        logging_steps=1,
        report_to="none",
    )
    GRPOTrainer(model=options.model, args=config, train_dataset=rows, **reward_options).train()


if __name__ == "__main__":
    main()
