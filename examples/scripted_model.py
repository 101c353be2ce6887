"""A scripted model, so that the examples run without a real one. It replays the references, and therefore scores 1."""

import json
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from rota_assets import Environment
from rota_assets.interaction.attempt import Action
from rota_assets.interaction.episode_conversion import convert_to_actions, convert_to_answer


class RawResponse(NamedTuple):
    """An HTTP status and a JSON body that the server sends unchanged, such as an error."""

    status: int
    body: object


# Maps the initial prompt and the number of previous replies to the next reply, which is usually a tool call or text.
type Script = Callable[[str, int], Action | str | RawResponse]


def build_reference_script(env: Environment, split: str) -> Script:
    """Return a script that plays the reference of each task in `split` of `env`, with tools or in a single turn."""
    replies: dict[str, list[Action] | list[str]] = {}
    for episode in env.reference_episodes(split):
        task = env.task(episode.task)
        replies[env.start(task.id).instructions] = convert_to_actions(task, episode)
        replies[env.prompt(task.id)] = [convert_to_answer(task, episode)]
    return lambda prompt, turn: replies[prompt][turn]


@contextmanager
def run_chat_server(script: Script, request_log: list[dict] | None = None) -> Iterator[str]:
    """Serve `script` as an OpenAI-style API on 127.0.0.1, and yield its base URL. `request_log` collects requests."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if request_log is not None:
                request_log.append(request | {"authorization": self.headers["Authorization"]})
            messages = request["messages"]
            turn = sum(message["role"] == "assistant" for message in messages)
            reply = script(next(message["content"] for message in messages if message["role"] == "user"), turn)
            if isinstance(reply, RawResponse):
                status, content_type, body = reply.status, "application/json", json.dumps(reply.body).encode()
            else:
                status, content_type, body = 200, *_encode_response(reply, turn, request.get("stream", False))
            with suppress(ConnectionError):  # the client may have timed out
                self.send_response(status)
                self.send_header("Content-Type", content_type)
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

        def log_message(self, *arguments: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()


def _encode_response(reply: Action | str, turn: int, stream: bool) -> tuple[str, bytes]:
    if isinstance(reply, str):
        message, finish_reason = {"role": "assistant", "content": reply}, "stop"
    else:
        function = {"name": reply.tool, "arguments": json.dumps(reply.arguments)}
        call = {"index": 0, "id": f"call-{turn}", "type": "function", "function": function}
        message, finish_reason = {"role": "assistant", "content": None, "tool_calls": [call]}, "tool_calls"
    body = json.dumps(
        {
            "id": f"reply-{turn}",
            "object": "chat.completion.chunk" if stream else "chat.completion",
            "created": 0,
            "model": "scripted",
            "choices": [{"index": 0, "delta" if stream else "message": message, "finish_reason": finish_reason}],
            "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
        }
    )
    if stream:
        return "text/event-stream", f"data: {body}\n\ndata: [DONE]\n\n".encode()
    return "application/json", body.encode()
