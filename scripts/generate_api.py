"""Write docs/api.md from the signatures and docstrings of the public API.

Griffe parses the source without importing it, so the adapters' frameworks need not be installed.
"""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import griffe

CHECKOUT = Path(__file__).parents[1]
OUTPUT_PATH = CHECKOUT / "docs" / "api.md"
INTRODUCTION = """\
# API reference

This page lists the public Python API. The [consumer tutorial](tutorial-consumer.md) shows it in use, and the
[glossary](glossary.md) defines the terms. `make docs` generates the page from the source, so edit the docstrings and
not this file."""

# Paths are relative to the package. A module path selects the public classes and type aliases that it defines.
SECTIONS = {
    "Loading a version": ["load", "Environment"],
    "Playing with tools": ["interaction.attempt.Attempt", "interaction.attempt", "interaction.tools.Tool"],
    "Episodes": ["Episode", "world.episode", "world.roster.Roster"],
    "Scores": ["Score", "world.score"],
    "Tasks": ["world.task.Task", "world.task", "world.units"],
    "Rules": ["world.rules.BaseRule"],  # the kinds are listed once, in docs/formats.md
    "References": ["world.reference.FrozenReference", "world.reference.Reference", "world.reference.Status"],
    "Family plug-ins": ["families.family.Family", "families.family", "families.draws"],
    "Inspect adapter": ["adapters.inspect.rota", "adapters.inspect.rota_tools", "adapters.inspect.rota_scorer"],
    "verifiers adapter": ["adapters.verifiers.taskset"],
    "TRL adapter": ["adapters.trl.dataset", "adapters.trl.environment_factory", "adapters.trl.reward_function"],
}
EXPORTS_TITLE = "Errors and other exports"  # the names in `__all__` that no entry of SECTIONS covers
INTERNAL_PATHS = ("rota_assets.world.task.TaskStruct",)
PUBLIC_DUNDERS = ("__len__", "__contains__")


def render_page(checkout: Path = CHECKOUT) -> str:
    """Return the Markdown of the API reference for the package in `checkout`."""
    package = griffe.load(checkout / "rota_assets", docstring_parser="numpy", allow_inspection=False)
    exported_paths = {package[name].canonical_path for name in package.exports}
    sections = SECTIONS | {EXPORTS_TITLE: package.exports}
    blocks = [INTRODUCTION, "\n".join(f"- [{title}](#{title.lower().replace(' ', '-')})" for title in sections)]
    skipped_paths = set(INTERNAL_PATHS)  # and each member that is already rendered
    for title, paths in sections.items():
        blocks.append(f"## {title}")
        for member in (member for path in paths for member in list_members(package[path])):
            if member.path not in skipped_paths:
                skipped_paths.add(member.path)
                module = package.path if member.path in exported_paths else member.module.path
                blocks += [f"### `{member.name}`", f"Import it from `{module}`.", *render_member(member)]
    return "\n\n".join(blocks) + "\n"


def list_members(entry: griffe.Object | griffe.Alias) -> list[griffe.Object]:
    """Return the public classes and type aliases of `entry` if it is a module, or else the object that it names."""
    if not entry.is_module:
        return [entry.final_target if entry.is_alias else entry]
    return [member for member in list_public_members(entry) if member.is_class or member.is_type_alias]


def list_public_members(parent: griffe.Object) -> list[griffe.Object]:
    """Return the public members that `parent` defines, in source order."""
    members = (member for member in parent.members.values() if not member.is_alias)
    return [member for member in members if not member.name.startswith("_") or member.name in PUBLIC_DUNDERS]


def render_member(member: griffe.Object) -> Iterator[str]:
    """Yield the declaration and docstring of `member`, followed by those of its methods and properties."""
    yield f"```py\n{format_declaration(member)}\n```"
    for section in member.docstring.parse(warnings=False) if member.docstring else ():
        yield render_docstring_section(section)
    for child in list_public_members(member) if member.is_class else ():
        if child.is_function or "property" in child.labels:
            yield f"#### `{member.name}.{child.name}`"
            yield from render_member(child)


def format_declaration(member: griffe.Object) -> str:
    """Return the signature of a function, the type of a property, or the source of a type alias or a class's fields."""
    if member.is_function:
        return member.signature(return_type=True)
    if member.is_attribute:
        return f"{member.name}: {member.annotation}"
    if member.is_type_alias:
        return member.source
    bases = f"({', '.join(map(str, member.bases))})" if member.bases else ""
    # A field's source line includes its trailing comment, which documents it.
    fields = [f"    {child.source}" for child in list_public_members(member) if is_field(child)]
    return "\n".join([f"class {member.name}{bases}{':' if fields else ''}", *fields])


def is_field(member: griffe.Object) -> bool:
    """Return whether `member` is an enum value, or a field that is declared with a type in its class's body."""
    if not member.is_attribute or "property" in member.labels:
        return False
    return member.name.isupper() or (member.source.startswith(f"{member.name}:") and "ClassVar" not in member.source)


def render_docstring_section(section: griffe.DocstringSection) -> str:
    """Return the Markdown of one numpydoc section."""
    if isinstance(section, griffe.DocstringSectionText):
        return section.value
    if isinstance(section, griffe.DocstringSectionAdmonition):
        return f"**{section.title}.** {section.value.description}"
    if isinstance(section, griffe.DocstringSectionExamples):
        return "\n\n".join(text if kind.value == "text" else f"```pycon\n{text}\n```" for kind, text in section.value)
    lines = [f"{section.kind.value.capitalize()}:", ""]
    # Griffe repeats the description of an entry such as `start, days` for each of its names.
    for description, items in groupby(section.value, lambda item: item.description.strip().replace("\n", "\n  ")):
        labels = [f"`{label}`" for item in items if (label := getattr(item, "name", "") or item.annotation)]
        lines.append(f"- {', '.join(labels)}: {description}" if labels else f"- {description}")
    return "\n".join(lines)


if __name__ == "__main__":
    OUTPUT_PATH.write_text(render_page(), encoding="utf-8")
