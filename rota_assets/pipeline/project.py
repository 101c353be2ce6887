"""A project directory: its specs, store, cache and Dagster instance."""

import re
from importlib.resources import files
from itertools import takewhile
from pathlib import Path

from ..core.errors import InputError, describe_unknown
from ..store.local_storage import LocalStorage
from ..store.pins import NAME_PATTERN
from ..store.private_directory import PrivateDirectory
from ..store.store import Store
from .spec import generate_salt_line

_TEMPLATE_PACKAGE = "rota_assets_template"
_GITIGNORE = "/store/\n/.rota/\n/dagster_home/*\n!/dagster_home/dagster.yaml\n"


class Project:
    """The project in the directory `root`."""

    def __init__(self, root: Path = Path()) -> None:
        self.root = root.absolute()
        self.dagster_home = self.root / "dagster_home"
        self.work_directory = PrivateDirectory(self.root / ".rota")  # a build can recreate all of its content

    def open_store(self) -> Store:
        """Return the store that `ROTA_STORE` names, or else the project's own."""
        return Store(project=self.root)

    def list_specs(self) -> dict[str, Path]:
        """Return the spec paths by environment name. Editors' hidden files and lock files are ignored."""
        paths = sorted((self.root / "environments").glob("[!.~#]*"))
        return {path.stem: path for path in paths if path.suffix.lower() == ".toml"}

    def require_specs(self) -> dict[str, Path]:
        """Return the spec paths by environment name. Raise `InputError` if there is none."""
        if specs := self.list_specs():
            return specs
        raise InputError(f"{self.root / 'environments'} holds no NAME.toml spec; run `rota init`, or change directory")

    def get_spec_path(self, name: str) -> Path:
        """Return the spec path of the environment `name`. Raise `InputError` if the name is unknown or invalid."""
        specs = self.require_specs()
        if name not in specs:
            raise InputError(f"{self.root / 'environments'}: {describe_unknown('environment', name, specs)}")
        if not NAME_PATTERN.fullmatch(name):
            raise InputError(f"{specs[name]}: an environment's name is made of letters, digits, and - _ or . inside")
        if other_name := self.find_name_collision(name):
            raise InputError(f"{specs[name]}: its name collides with {other_name!r} in Dagster; rename one")
        return specs[name]

    def find_name_collision(self, name: str) -> str | None:
        """Return the earlier environment that has the same Dagster name as `name`, if there is one."""
        earlier_names = takewhile(lambda other: other != name, self.list_specs())
        return next(
            (
                other
                for other in earlier_names
                if convert_to_dagster_name(other).lower() == convert_to_dagster_name(name).lower()
            ),
            None,
        )

    def add_dagster_files(self) -> list[str]:
        """Write those of Dagster's files that do not exist, and return their paths."""
        paths = ("workspace.yaml", "dagster_home/dagster.yaml")
        return self._add_files({path: (files(_TEMPLATE_PACKAGE) / path).read_text(encoding="utf-8") for path in paths})

    def add_template_files(self) -> list[str]:
        """Write the shipped specs and the project files that do not exist, and return their paths."""
        specs = {
            f"environments/{spec.name}": _insert_salt(spec.read_text(encoding="utf-8"))
            for spec in (files(_TEMPLATE_PACKAGE) / "environments").iterdir()
        }
        return self._add_files(dict(sorted(specs.items())) | {".gitignore": _GITIGNORE}) + self.add_dagster_files()

    def _add_files(self, texts: dict[str, str]) -> list[str]:
        directory = LocalStorage(self.root)
        return [
            path
            for path, text in texts.items()
            if directory.read_file(path) is None and directory.create_file(path, text.encode())
        ]


def convert_to_dagster_name(name: str) -> str:
    """Return the environment's `name` with each character that Dagster rejects replaced by an underscore."""
    return re.sub(r"[^A-Za-z0-9_]", "_", name)


def _insert_salt(spec: str) -> str:
    salt = f"{generate_salt_line()}  # whoever has this can regenerate the test split"
    return re.sub(r"(?m)^salt = .*$", salt, spec, count=1)
