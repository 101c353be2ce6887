"""Export references as chat transcripts for supervised fine-tuning."""

from collections.abc import Iterator
from typing import Any

from ..environment import Environment
from ..interaction.episode_conversion import convert_to_actions


def generate_transcripts(env: Environment, split: str) -> Iterator[dict[str, Any]]:
    """Yield one transcript for each task in `split` of `env`, in which the tools produce the task's reference."""
    tools = [tool.as_function() for tool in env.tools]
    required_by_tool = {tool.name: tool.parameters["required"] for tool in env.tools}
    for episode in env.reference_episodes(split):
        attempt = env.start(episode.task)
        messages: list[dict[str, Any]] = [{"role": "user", "content": attempt.instructions}]
        for call_number, (name, arguments) in enumerate(convert_to_actions(env.task(episode.task), episode), 1):
            # Chat templates take an object and encode it themselves. A strict schema requires null, not omission.
            function = {"name": name, "arguments": dict.fromkeys(required_by_tool[name]) | arguments}
            call_id = f"call{call_number:05}"  # Mistral's templates require nine letters and digits
            call = {"id": call_id, "type": "function", "function": function}
            messages += [
                {"role": "assistant", "content": "", "tool_calls": [call]},
                {"role": "tool", "tool_call_id": call_id, "name": name, "content": attempt.call(name, arguments)},
            ]
        yield {"task": episode.task, "version": env.digest, "messages": messages, "tools": tools}
