"""Make Dagster load edited code. It imports no other module of the package, so their errors cannot affect it."""

import subprocess
import sys
import textwrap
import threading
from pathlib import Path

import dagster as dg

_RELOAD_TIMEOUT_SECONDS = 180
_reload_lock = threading.Lock()  # held from the request until the reload ends this process


def find_load_error(project_root: Path) -> str:
    """Load the definitions of `project_root` in a new process, and return the end of its traceback if that fails."""
    script = f"from {__package__} import assemble; assemble.build_definitions(assemble.Project())"
    process = subprocess.run(
        [sys.executable, "-c", script], cwd=project_root, capture_output=True, text=True, check=False
    )
    return "\n".join(process.stderr.splitlines()[-8:]) if process.returncode else ""


def request_reload(context: dg.SensorEvaluationContext) -> None:
    """Ask the code server of `context` to reload, once.

    `dagster dev` shares one code server between the UI and the daemon, and both follow its reload. A daemon that runs
    its own code server has no client for it, and reloads every minute without a request.
    """
    create_client = getattr(context.code_location_origin, "create_client", None)

    def send_request() -> None:
        try:
            if create_client:
                create_client().reload_code(timeout=_RELOAD_TIMEOUT_SECONDS)
        except BaseException:
            _reload_lock.release()
            raise

    # In a thread, because the reload ends this process, which first waits for the tick to return.
    if _reload_lock.acquire(blocking=False):
        threading.Thread(target=send_request, daemon=True).start()


def build_fallback_definitions(project_root: Path, error: str) -> dg.Definitions:
    """Return definitions that show `error`, and reload once the code of `project_root` loads again.

    A code location that fails to load would have no sensor to detect the fix.
    """

    @dg.sensor(minimum_interval_seconds=10, default_status=dg.DefaultSensorStatus.RUNNING)
    def reload_valid_code(context: dg.SensorEvaluationContext) -> dg.SkipReason:
        if current_error := find_load_error(project_root):
            raise dg.Failure(current_error)
        request_reload(context)
        return dg.SkipReason("Loading the fixed code.")

    description = f"Building resumes once this is fixed:\n\n{textwrap.indent(error, '    ')}"
    return dg.Definitions(
        assets=[dg.AssetSpec("code_does_not_load", description=description)], sensors=[reload_valid_code]
    )
