"""The command table, and the mapping from errors to exit statuses."""

import io
import os
import sys
from collections.abc import Callable

from cyclopts import App, CycloptsError, Parameter

from ..core.errors import InputError, RotaError
from . import (
    consumer_commands,
    eval_command,
    import_commands,
    project_commands,
    report_commands,
    serve_command,
    store_commands,
    task_commands,
)
from .interrupts import INTERRUPTED_STATUS
from .output import print_to_stderr

app = App(
    name="rota",
    help="Staff-rota tasks for AI agents: solved, verified, and frozen as versions that you can pin.",
    default_parameter=Parameter(negative=()),
    result_action="return_value",
)
_COMMANDS: dict[str, Callable[..., int | None]] = {
    "init": project_commands.initialize_project,
    "dev": project_commands.run_dev_server,
    "build": project_commands.build_environments,
    "prune": project_commands.prune_shards,
    "show": report_commands.show_version,
    "diff": report_commands.compare_versions,
    "report": report_commands.report_results,
    "list": store_commands.list_versions,
    "audit": store_commands.run_audit,
    "withdraw": store_commands.withdraw_pin,
    "import": import_commands.import_ward,
    "solve": task_commands.solve_task_file,
    "check": task_commands.check_roster_file,
    "score": consumer_commands.score_episode_file,
    "export": consumer_commands.export_version,
    "eval": eval_command.evaluate_model,
    "serve": serve_command.serve_version,
}
for name, command in _COMMANDS.items():
    app.command(command, name=name)
app["import"].command(import_commands.import_inrc2, name="inrc2")


def dispatch_command(arguments: list[str] | None) -> int:
    """Run the command in `arguments`, print its error if it raises one, and return the exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # the terminal's encoding may lack a character
    try:
        status: int = app(arguments, exit_on_error=False, print_error=False) or 0
        sys.stdout.flush()
    except BrokenPipeError:  # `rota score ... | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141  # 128 + SIGPIPE
    except (CycloptsError, RotaError, OSError) as error:
        print_to_stderr(f"rota: {error}")
        return 2 if isinstance(error, (CycloptsError, InputError)) else 1
    except KeyboardInterrupt:
        return INTERRUPTED_STATUS
    return status
