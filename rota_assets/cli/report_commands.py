"""Commands that produce a report as text, JSON or an HTML page: `show`, `diff` and `report`."""

from pathlib import Path

from ..core.errors import InputError
from ..reports.document import Document
from ..reports.terminal import render_lines
from .options import AllowWithdrawnOption, AnyVersionOption, HtmlOption, JsonOption, StoreOption
from .output import open_output_file, print_result, print_to_stderr


def show_version(
    pin: str,
    /,
    *,
    task: str | None = None,
    episode: Path | None = None,
    html: HtmlOption = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show a version's card, or one of its tasks.

    Parameters
    ----------
    task
        Show this task's reference as a grid.
    episode
        A file of episodes. The first one on that task is shown beside the reference, with its findings.
    """
    from ..environment import load

    env = load(pin, store, allow_withdrawn=True)  # the card shows the reason for a withdrawal
    if task is not None:
        from ..reports.task_view import build_task_view

        _write_report(*build_task_view(env, task, episode), html, as_json)
    elif episode:
        raise InputError("--episode requires --task, which selects the episode to show")
    else:
        from ..reports.card import build_card

        card = build_card(env.version)
        _write_report(card, card.build_document(), html, as_json)


def compare_versions(
    first: str, second: str, /, *, html: HtmlOption = None, store: StoreOption = None, as_json: JsonOption = False
) -> None:
    """Show why the second version exists, which tasks differ, and whether scores on the two can be compared."""
    from ..environment import load
    from ..reports.diff import diff_versions

    diff = diff_versions(*(load(pin, store, allow_withdrawn=True).version for pin in (first, second)))
    _write_report(diff, diff.build_document(), html, as_json)


def report_results(
    pin: str,
    /,
    *episodes: Path,
    split: str | None = None,
    any_version: AnyVersionOption = False,
    allow_withdrawn: AllowWithdrawnOption = False,
    html: HtmlOption = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Report the scores of one or more models.

    Parameters
    ----------
    episodes
        A file of episodes for each model, named after it.
    split
        Report only this split. By default, each split that has an episode, separately.
    """
    from ..environment import load
    from ..reports.evaluation import evaluate_models
    from ..reports.evaluation_view import build_evaluation_document

    if not episodes:
        raise InputError("at least one episode file is required after the pin")
    env = load(pin, store, allow_withdrawn=allow_withdrawn)
    evaluation = evaluate_models(env, list(dict.fromkeys(episodes)), split, any_version=any_version)
    _write_report(evaluation, build_evaluation_document(evaluation), html, as_json)


def _write_report(data: object, document: Document, html_path: Path | None, as_json: bool) -> None:
    if html_path:
        from ..reports.page import render_html

        with open_output_file(html_path, b"<!doctype html") as file:
            file.write(render_html(document).encode(errors="replace"))
        print_to_stderr(f"wrote {html_path}")
    print_result(data, render_lines(document), as_json)
