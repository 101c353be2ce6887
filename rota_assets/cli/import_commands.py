"""Commands that convert other formats to a task file: `import` and `import inrc2`."""

from pathlib import Path

from ..core.errors import InputError
from .options import JsonOption
from .output import print_result, print_to_stderr, require_distinct_paths, write_json_file


def import_ward(*tables: Path, out: Path, as_json: JsonOption = False) -> None:
    """Make a task file from a ward's spreadsheets. `rota init --ward NAME` writes a template.

    Parameters
    ----------
    tables
        Workbooks (.xlsx), CSV files, or a directory of them. Each sheet or file is named after its table: staff,
        shifts, demand, and optionally roster, leave, history, settings, rules, premiums, periods, agencies,
        unavailability, wishes and notes.
    out
        The task file to write.
    """
    from ..families.rule_packs import RULE_PACKS
    from ..parsing.ward.assembly import NamedRules, read_ward
    from ..parsing.ward.sources import list_input_files
    from ..verifier.task_validation import validate_task
    from .ward_summary import format_summary, summarize_ward

    if not tables:
        raise InputError("expected a workbook, CSV files or their directory; see `rota import --help`")
    warnings: list[str] = []
    files = list_input_files(tables, warnings)
    require_distinct_paths(files, [out])
    packs: dict[str, NamedRules] = {
        name: NamedRules(pack.build_ward_rules(), pack.timezones) for name, pack in RULE_PACKS.items()
    }
    ward = read_ward(files, out.stem, packs, validate_task)
    warnings += ward.warnings
    for warning in warnings:
        print_to_stderr(warning)
    summary = summarize_ward(ward.task, ward.defaults, warnings)
    write_json_file(out, ward.task.to_file_fields())
    print_result(summary, [*format_summary(summary), f"wrote {out}"], as_json)


def import_inrc2(
    scenario: Path,
    history: Path,
    /,
    *weeks: Path,
    out: Path,
    solution: tuple[Path, ...] = (),
    roster_out: Path | None = None,
    as_json: JsonOption = False,
) -> None:
    """Convert an INRC-II instance, in the competition's text format, to a task file.

    Parameters
    ----------
    weeks
        The week files, in order.
    out
        The task file to write. Its name without the suffix is the task's id.
    solution
        A solution file. Give the option once for each week, in order.
    roster_out
        The JSON file to write the solution to, as a roster.
    """
    from ..parsing.inrc2.reading import read_instance

    if bool(solution) != bool(roster_out):
        raise InputError("--solution and --roster-out require each other")
    require_distinct_paths([scenario, history, *weeks, *solution], [out, roster_out] if roster_out else [out])
    task, roster = read_instance(out.stem, scenario, history, weeks, solution)
    write_json_file(out, task.to_file_fields())
    lines = [f"wrote {out}: {len(task.staff)} staff, {task.days} days from {task.start}"]
    if roster_out:
        write_json_file(roster_out, roster)
        lines.append(f"wrote {roster_out}")
    print_result({"task": str(out), "roster": roster_out and str(roster_out)}, lines, as_json)
