"""The README's `rota eval` and `rota report` commands, on a real language model behind llama.cpp's server."""

import json
import re
import shlex
import subprocess

import pytest
import requests

pytest.importorskip("gguf", reason="needs the environment of the extra `inspect`: make test-adapters")

from tests.support.projects import CHECKOUT, ProjectDirectory, load_case, wait_until
from tests.support.scripted_episodes import run_python
from tests.support.servers import find_free_port, is_listening, kill_tree, require_program

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("isolated_user_directories")]

README_ADDRESS = "127.0.0.1:8080"
# The small context window ends an episode after a few calls.
SERVER_OPTIONS = "--host 127.0.0.1 --threads 1 --parallel 1 --ctx-size 2048 --n-predict 32 --temp 0"
SPEC = 'family = "files"\ngenerator = { paths = ["task.json"] }\n'


@pytest.fixture(scope="module")
def server_address(tmp_path_factory):
    program, directory, port = require_program("llama-server"), tmp_path_factory.mktemp("llama"), find_free_port()
    run_python(CHECKOUT / "scripts" / "convert_small_model.py", "small.gguf", cwd=directory)
    command = [program, "--model", "small.gguf", "--port", str(port), *SERVER_OPTIONS.split()]
    server = subprocess.Popen(command, cwd=directory)

    def is_ready():
        assert server.poll() is None, "llama-server exited"
        return is_listening(port) and requests.get(f"http://127.0.0.1:{port}/health", timeout=60).ok

    try:
        wait_until(is_ready)
        yield f"127.0.0.1:{port}"
    finally:
        kill_tree(server)


@pytest.mark.parametrize("options", [[], ["--single-turn"]], ids=["tools", "single-turn"])
def test_readme_commands(server_address, tmp_path, options):
    """The pin in the commands names one tiny task here, because the server reads about 100 tokens a second."""
    [lines] = re.findall(r"(?m)^rota eval .*\nrota report .*", (CHECKOUT / "README.md").read_text())
    assert README_ADDRESS in lines
    eval_command, report_command = (
        shlex.split(line, comments=True)[1:] for line in lines.replace(README_ADDRESS, server_address).splitlines()
    )
    project = ProjectDirectory(tmp_path / "project")
    project.write_file("task.json", load_case("shop"))
    project.write_spec(eval_command[1].partition("@")[0], SPEC)
    project.build_version()

    result = project.run_cli(*eval_command, *options)
    assert result.status == 0, result.err
    assert project.run_cli(*report_command).status == 0
    [model] = project.run_cli(*report_command, "--json").json["models"]
    assert (model["tasks"], model["missing"], model["unplaced"]) == (1, 0, 0)
    output_path = project.root / eval_command[eval_command.index("--out") + 1]
    [stats] = [json.loads(line)["stats"] for line in output_path.read_text().splitlines()]
    assert stats["input_tokens"] > 500
    assert stats["output_tokens"] > 0
    assert (stats["steps"] > 0) == (not options)
