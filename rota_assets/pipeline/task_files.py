"""Read the task files that a spec names: those of the files family, and a base."""

import glob
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ..core.canonical import hash_bytes
from ..core.errors import InputError, quote_value
from ..families.base_ward import BaseWardKnobs, prepare_base
from ..parsing.files import prefix_errors, read_text
from ..parsing.task_file import parse_task_text
from ..verifier.task_validation import validate_task
from ..world.task import Task


class TaskFile(NamedTuple):
    """A task file, as it was when a plan was read."""

    seed: int  # derived from `name`, so that adding a file does not change the other files' shards
    name: str
    text_hash: str


def find_task_files(root: Path, paths: list[str] | dict[str, list[str]], spec_path: Path) -> dict[str, list[TaskFile]]:
    """Return each split's files under `root`. `paths` is the setting of that name in the spec at `spec_path`."""
    files_by_split: dict[str, list[TaskFile]] = {}
    first_splits: dict[Path, str] = {}
    for split, patterns in (paths if isinstance(paths, dict) else {"test": paths}).items():
        with prefix_errors(f"{spec_path}: generator.paths"):
            names = _match_patterns(root, patterns)
            for path, name in names.items():
                if (first_split := first_splits.setdefault(path, split)) != split:
                    raise InputError(f"{name} is in both `{first_split}` and `{split}`; a task belongs to one split")
        files_by_split[split] = [_describe_file(name, _read_text(root, name)) for name in sorted(names.values())]
    return files_by_split


def read_unchanged_text(root: Path, file: TaskFile) -> str:
    """Return the text of `file` under `root`. Raise `InputError` if it has changed since the plan was read."""
    text = _read_text(root, file.name)
    if hash_bytes(text.encode()) != file.text_hash:
        raise InputError(f"{file.name} changed during the build; build again")
    return text


def read_base(root: Path, knobs: BaseWardKnobs, salt: str) -> tuple[TaskFile, Task]:
    """Return the file under `root` that `knobs` name as the base, and its ward as prepared with `salt`."""
    name = knobs.base.replace("\\", "/")
    if PurePosixPath(name).suffix.lower() in (".xlsx", ".csv"):
        raise InputError(f"{name}: expected a task file; convert the table with `rota import` first")
    text = _read_text(root, name)
    with prefix_errors(name):
        return _describe_file(name, text), _parse_base(text, knobs, salt)


@lru_cache(maxsize=16)  # the sensor reads every plan every few seconds
def _parse_base(text: str, knobs: BaseWardKnobs, salt: str) -> Task:
    task = parse_task_text(text, "ward")
    validate_task(task)
    return prepare_base(task, knobs, salt)


def _describe_file(name: str, text: str) -> TaskFile:
    return TaskFile(int(hash_bytes(name.encode())[:12], 16), name, hash_bytes(text.encode()))


def _read_text(root: Path, name: str) -> str:
    with prefix_errors(name):
        return read_text(root / name)


def _match_patterns(root: Path, patterns: list[str]) -> dict[Path, str]:
    """Return the name of each matching file, by its resolved path."""
    names: dict[Path, str] = {}
    for pattern in patterns:
        # Path.glob would refuse an absolute pattern.
        matches = glob.glob(pattern.replace("\\", "/"), root_dir=root, recursive=True)  # noqa: PTH207
        if not (file_names := [match for match in sorted(matches) if (root / match).is_file()]):
            raise InputError(f"{quote_value(pattern)} matches no file in {root}")
        if unprintable := [match for match in file_names if not match.isprintable()]:
            raise InputError(f"{unprintable[0]!a} has a name that is not UTF-8 text")
        names |= {(root / match).resolve(): Path(match).as_posix() for match in file_names}
    return names
