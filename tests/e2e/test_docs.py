"""The manual: its examples run and print what it shows, its links resolve, and its generated page is current.

A page's fenced blocks run in order, in a project of the page's own:

- a block with `title="PATH"` is written to that file;
- a `python` block is executed, in one namespace for the whole page;
- in an `sh` block, each `rota` command must exit with 0, or with N if its line ends in `# exit status N`;
- an `output` block must match the standard output of the block before it, where `...` matches any text.
"""

import contextlib
import doctest
import io
import json
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from rota_assets.core import limits
from rota_assets.exports.sft import generate_transcripts
from rota_assets.world.rules import RULE_TYPES
from scripts import generate_api
from tests.support.projects import CHECKOUT, ProjectDirectory

DOCS = CHECKOUT / "docs"
PAGES = [CHECKOUT / "README.md", *sorted(DOCS.glob("*.md"))]
BLOCK = re.compile(r'^```(\w+)(?: title="(.+)")?\n((?:.*\n)*?)```$', re.MULTILINE)
# The examples of frameworks.md need their frameworks, so the adapters' own tests run them.
EXAMPLE_PAGES = [
    page for page in PAGES if page.stem != "frameworks" and re.search(r"(?m)^(```python|rota )", page.read_text())
]


class ExampleRunner:
    """Runs the fenced blocks of one page in `project`, whose directory must be the current one."""

    def __init__(self, project):
        self.project, self.namespace = project, {}
        self.plugin_directory = project.root.parent / "plugins"
        project.variables["PYTHONPATH"] = f"{self.plugin_directory}:{CHECKOUT}"

    def run_page(self, page):
        output = ""
        for language, title, text in BLOCK.findall(page.read_text()):
            if title:
                self.project.write_file(title, text)
            elif language == "python":
                output = self.run_python(text)
            elif language == "sh":
                output = "".join(self.run_command(line) for line in text.splitlines() if line)
            elif language == "output":
                matches = doctest.OutputChecker().check_output(
                    text, output, doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
                )
                assert matches, f"{page.name} shows:\n{text}\nbut the example printed:\n{output}"

    def run_python(self, source):
        with contextlib.redirect_stdout(io.StringIO()) as output:
            exec(source, self.namespace)
        return output.getvalue()

    def run_command(self, line):
        """Return the standard output of `line`. Servers, benchmarks and installs of rota-assets are skipped."""
        match shlex.split(line, comments=True):
            case ["rota", command, *arguments] if command != "dev":
                result = self.run_rota(command, *arguments)
                expected_status = int(line.partition("# exit status ")[2] or 0)
                assert result.status == expected_status, f"{line}\n{result.err}"
                return result.out
            case ["pip", "install", path] if path.startswith("./"):
                options = ["--no-build-isolation", "--no-index", "--target", self.plugin_directory]
                command = [sys.executable, "-m", "pip", "install", path, *options]
                subprocess.run(command, check=True, capture_output=True)
            case ["rm", pattern]:
                for path in list(self.project.root.glob(pattern)):
                    path.unlink()
        return ""

    def run_rota(self, command, *arguments):
        """Run in this process, which imports Dagster only once, unless a plug-in needs its own `PYTHONPATH`."""
        run = self.project.run_subprocess if self.plugin_directory.exists() else self.project.run_cli
        return run(command, *arguments, *(["--workers", "1"] if command == "build" else []))


def build_shipped_specs(root, *names, **overrides):
    """Return a project in `root` that has built `names`, or all shipped specs, with the keys of `overrides` set."""
    project, replaced_keys = ProjectDirectory(root), set()
    project.run_cli("init")
    for spec_path in (root / "environments").iterdir():
        text = spec_path.read_text()
        for key, value in overrides.items():
            text, replacement_count = re.subn(rf"(?m)^{key} = .*", f"{key} = {json.dumps(value)}", text)
            replaced_keys.update([key] * replacement_count)
        spec_path.write_text(text)
    assert replaced_keys == overrides.keys()
    project.build_version(*names)
    return project


@pytest.fixture(scope="module")
def small_shipped_project(tmp_path_factory):
    """The shipped environments' names, on few and small tasks. test_shipped.py builds them at full size."""
    return build_shipped_specs(
        tmp_path_factory.mktemp("shipped"), salt="", preset="easy", level=[1, 2], train=2, test=2
    )


@pytest.mark.slow
@pytest.mark.parametrize("page", EXAMPLE_PAGES, ids=lambda page: page.name)
def test_examples_run(request, tmp_path, monkeypatch, page):
    """A tutorial starts in an empty directory, and any other page in a project with the shipped environments."""
    root = tmp_path / "project"
    if not page.stem.startswith("tutorial"):
        shutil.copytree(request.getfixturevalue("small_shipped_project").root, root)
    runner = ExampleRunner(ProjectDirectory(root))
    monkeypatch.chdir(root)
    runner.run_page(page)

    if page.stem == "extending":
        # A plug-in's source is part of the fingerprint, as a shipped family's is.
        module_path = runner.plugin_directory / "rota_pool.py"
        module_path.write_text(module_path.read_text().replace("1200, 1900", "1200, 19000"))
        assert runner.run_rota("build", "pool", "--json").json[0]["number"] == 2


@pytest.mark.slow
def test_trl_completion_length(tmp_path):
    """The documented length holds a reference episode of each shipped preset, since a token is at least one byte."""
    [documented_length] = re.findall(r"max_completion_length=(\d+)", (DOCS / "frameworks.md").read_text())
    example = (CHECKOUT / "examples" / "trl_grpo.py").read_text()
    assert f'"--max-tokens", type=int, default={documented_length},' in example
    names = ("ward-repair", "ward-repair-small", "shop-rota")
    project = build_shipped_specs(tmp_path, *names, salt="", train=4, test=0)
    for name in names:
        transcripts = generate_transcripts(project.load_version(f"{name}@1"), "train")
        assert max(len(json.dumps(transcript["messages"][1:])) for transcript in transcripts) < int(documented_length)


def list_anchors(page):
    """Return the anchors that GitHub derives from the headings of `page`."""
    headings = re.findall(r"(?m)^#+ (.+)", BLOCK.sub("", page.read_text()))
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", BLOCK.sub("", page.read_text())):
        target_path = page.parent / target if target else page
        assert target_path.exists(), target
        assert not anchor or anchor in list_anchors(target_path), f"{target}#{anchor}"


def test_readme_links_every_page():
    readme = (CHECKOUT / "README.md").read_text()
    assert [page.name for page in DOCS.glob("*.md") if f"](docs/{page.name})" not in readme] == []


def test_api_page_is_current():
    is_current = generate_api.OUTPUT_PATH.read_text(encoding="utf-8") == generate_api.render_page()
    assert is_current, "docs/api.md differs from the source's docstrings and signatures; run `make docs`"


def test_formats_page_is_complete():
    """The pages on formats and rules name every rule kind and the larger input limits."""
    text = (DOCS / "formats.md").read_text() + (DOCS / "rules.md").read_text()
    kinds = [rule_type.__struct_config__.tag for rule_type in RULE_TYPES]
    assert [kind for kind in kinds if f"`{kind}`" not in text] == []
    counts = (limits.MAX_CELLS, limits.MAX_RULE_DAYS, limits.MAX_GRID_CELLS, limits.MAX_NOTICES, limits.MAX_STAFF)
    assert [count for count in counts if f"{count:,}" not in text] == []
