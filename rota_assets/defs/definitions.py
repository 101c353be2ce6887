"""The module that Dagster loads: the definitions of the project in the current directory."""

import os
import traceback
from pathlib import Path

from .reloading import build_fallback_definitions

try:
    from ..pipeline.project import Project
    from .assemble import build_definitions

    defs = build_definitions(Project())
except Exception:
    if not os.environ.get("DAGSTER_IS_DEV_CLI"):  # only `dagster dev` keeps running, and can detect a fix
        raise
    defs = build_fallback_definitions(Path.cwd(), traceback.format_exc())
