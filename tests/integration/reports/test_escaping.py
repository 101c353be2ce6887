"""User-supplied text is never interpreted as HTML, Markdown or terminal control sequences."""

import json
from html.parser import HTMLParser

import pytest

from rota_assets.reports.card import build_card
from rota_assets.reports.markdown import render_markdown
from tests.support.episode_files import write_episodes
from tests.support.projects import FILES, load_case
from tests.support.servers import open_browser_page

MARKUP_NAMES = ["<script>alert(1)</script>", "=1+1", '"><img src=x onerror=alert(1)>', "[x](javascript:alert(1))|"]


@pytest.fixture
def markup_pages(project, tmp_path):
    """One page of each kind, for a version with markup in its task id, staff ids and withdrawal reason."""
    text = json.dumps(load_case("shop") | {"id": MARKUP_NAMES[0]})
    for name, markup_name in zip(("Ana", "Ben", "Cleo", "Dev"), MARKUP_NAMES, strict=True):
        text = text.replace(f'"{name}"', json.dumps(markup_name))
    project.write_spec("custom", FILES)
    for content in (text, text.replace('"limit": 5', '"limit": 6')):
        project.write_file("tasks/shop.json", content)
        project.build_version()
    episodes_path = write_episodes(project.root, "<b>", project.load_version("custom@2").reference_episodes())
    project.run_cli("withdraw", "custom@2", "--reason", " ".join(MARKUP_NAMES))
    commands = {
        tmp_path / "card.html": ["show", "custom@2"],
        tmp_path / "task.html": ["show", "custom@1", "--task", MARKUP_NAMES[0], "--episode", episodes_path],
        tmp_path / "diff.html": ["diff", "custom@1", "custom@2"],
        tmp_path / "report.html": ["report", "custom@1", episodes_path, "--any-version"],
    }
    for path, command in commands.items():
        assert project.run_cli(*command, "--html", path).status == 0
    return list(commands)


def test_markup_is_escaped(markup_pages, project):
    """It is escaped in HTML and Markdown, and unchanged in an export."""
    for path in markup_pages:
        names, parser = set(), HTMLParser()
        parser.handle_starttag = lambda tag, attributes, names=names: names.update([tag, *dict(attributes)])
        parser.feed(path.read_text())
        assert not names & {"script", "img", "b", "onerror", "src", "link"}
        assert "&lt;" in path.read_text()
    card = build_card(project.load_version("custom@2", allow_withdrawn=True).version)
    markdown = render_markdown(card.build_document())
    assert "<script" not in markdown.replace("\\<", "")
    assert "](javascript" not in markdown
    project.run_cli("export", "custom@1", "--format", "tasks", "--out", "tasks.jsonl")
    assert [person["id"] for person in json.loads((project.root / "tasks.jsonl").read_text())["staff"]] == MARKUP_NAMES


@pytest.mark.slow
def test_pages_are_self_contained(markup_pages):
    """In a browser, no page makes a further request or opens a dialog."""
    with open_browser_page() as page:
        requested_urls, dialogs = [], []
        page.on("request", lambda request: requested_urls.append(request.url))
        page.on("dialog", dialogs.append)
        for path in markup_pages:
            page.goto(path.as_uri())
            assert "<" in page.inner_text("body")
        assert (requested_urls, dialogs) == ([path.as_uri() for path in markup_pages], [])


def test_file_name_is_escaped(built, tmp_path):
    """`rota report` names each model after its file, and `rota score` names the file in an error."""
    path = write_episodes(tmp_path, "a\u202eb\u2028c", built.load_version("ward@1").reference_episodes("test"))
    for text in (built.run_cli("report", "ward@1", path).out, built.run_cli("score", "shop@1", path).err):
        assert ("a?b?c" in text, text.replace("\n", "").isprintable()) == (True, True)


def test_withdrawal_reason_is_escaped(copy):
    copy.run_cli("withdraw", "ward@1", "--reason", "a bad \x1b[2J rule")
    for command in (["show", "ward@1"], ["list"]):
        assert "a bad ?[2J rule" in copy.run_cli(*command).out
