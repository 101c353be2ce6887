"""Render a report as a self-contained HTML page, which makes no network request and runs no script."""

import jinja2

from .document import Document, Grid, Table
from .plots import render_svg


def render_html(document: Document) -> str:
    """Render `document` with all of its sections, and with its text escaped."""
    engine = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    engine.tests |= {"table": lambda block: isinstance(block, Table), "grid": lambda figure: isinstance(figure, Grid)}
    return engine.get_template("page.html").render(document=document, render_svg=render_svg)
