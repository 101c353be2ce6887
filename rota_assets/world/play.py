"""How a version is played: the spec's settings, and what freezing adds to them."""

from typing import Annotated

from msgspec import Meta, Struct

MIN_STEPS = 12  # enough to read everything and play any reference
PLAY_REVISION = 2  # of new versions


class PlaySettings(Struct, frozen=True):
    """The `[play]` table of a spec."""

    max_steps: Annotated[int, Meta(ge=MIN_STEPS, le=100_000)] = 100
    rule_checker: bool = False  # adds the tool that lists broken rules


class Play(Struct, frozen=True, omit_defaults=True):
    """The play settings as a version stores them. Defaults are omitted, so a new optional field changes no digest."""

    max_steps: int
    tools: list[str]
    wording: dict[str, str]  # sentence templates, by key
    revision: int = 1  # of the code that parses answers and tool arguments; a version keeps its own
    tool_schemas: str = ""  # format 2: JSON text, because canonical JSON would sort the arguments
    prompt_hashes: dict[str, str] = {}  # format 2: by task id, a hash of the rendered prompts, to detect a new layout
    probe_hash: str = ""  # format 1: one such hash, over the probe tasks
