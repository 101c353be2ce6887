"""Run every benchmark except the one on the Curtois instances: `make bench`."""

import platform
import subprocess
import sys
import tempfile
from pathlib import Path


def run_module(module_name: str, *arguments: object) -> None:
    """Use a separate process, so that the garbage collector does not traverse the objects of earlier benchmarks."""
    subprocess.run([sys.executable, "-m", f"{__package__}.{module_name}", *map(str, arguments)], check=True)


if __name__ == "__main__":
    print(f"Python {platform.python_version()} on {platform.platform()}", flush=True)
    run_module("intervals")
    run_module("solving")
    with tempfile.TemporaryDirectory() as project_root:
        run_module("building", "--keep", project_root)
        run_module("using", "--large", *sorted(Path(project_root).iterdir()))
