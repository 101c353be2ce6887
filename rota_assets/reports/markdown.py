"""Render a report as Markdown, for the Dagster UI."""

import re
from base64 import b64encode

from .document import Block, Document, Plot, Table
from .plots import render_svg


def render_markdown(document: Document) -> str:
    """Render `document` with its text escaped and its plots embedded. Grids are omitted."""
    parts = [f"# {_escape_text(document.title)}", _escape_text(document.subtitle)]
    for section in document.sections:
        parts += [f"## {_escape_text(section.title)}", *map(_render_block, section.blocks)]
    return "\n\n".join(parts)


def _render_block(block: Block) -> str:
    if isinstance(block, str):
        return _escape_text(block)
    if isinstance(block, Table):
        header, *rows = (list(map(_escape_text, row)) for row in (block.header or ("", ""), *block.rows))
        return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))
    return "\n".join(
        f"![{_escape_text(plot.title)}](data:image/svg+xml;base64,{b64encode(render_svg(plot).encode()).decode()})"
        for plot in block
        if isinstance(plot, Plot)
    )


def _escape_text(text: str) -> str:
    """Join the lines of `text`, and put a backslash before each ASCII punctuation character to make it literal."""
    return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", " ".join(text.split()))
