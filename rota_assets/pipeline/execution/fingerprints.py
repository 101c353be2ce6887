"""Hash the code that a stage runs: its modules, their transitive imports, and the libraries that decide its results.

The imports are parsed here and not with grimp. grimp reads the files on disk instead of a snapshot, and raises on a
syntax error in any file of the package.
"""

import ast
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from importlib.metadata import version
from importlib.util import find_spec, resolve_name
from pathlib import Path
from typing import NamedTuple

from ...core.canonical import hash_bytes, hash_content
from ...core.errors import InputError, RotaError

PACKAGE = "rota_assets"


class CodeScope(NamedTuple):
    """The code that decides the result of a job or a stage."""

    modules: tuple[str, ...]  # the first one is the entry point
    libraries: tuple[str, ...] = ()  # distribution names, whose versions are hashed
    excluded_packages: tuple[str, ...] = ()  # those that change no result, or that another scope covers


type SourceFile = tuple[Path, bytes]  # with the content that the snapshot read


class SourceSnapshot:
    """Source files and library versions. Each package and version is read once, on its first use."""

    def __init__(self) -> None:
        self._packages: dict[str, dict[str, SourceFile]] = {}
        self._versions: dict[str, str] = {}
        self._hashes: dict[CodeScope, str] = {}
        self.load_package(PACKAGE)

    def hash_code(self, code: CodeScope) -> str:
        """Return the hash of the files and library versions in `code`. Line endings do not affect it."""
        if code not in self._hashes:
            files = {name: hash_bytes(text.replace(b"\r\n", b"\n")) for name, (_, text) in self._walk_imports(code)}
            self._hashes[code] = hash_content([files, [self.get_library_version(name) for name in code.libraries]])
        return self._hashes[code]

    def get_library_version(self, library: str) -> str:
        """Return the version of the distribution `library`."""
        if library not in self._versions:
            self._versions[library] = version(library)
        return self._versions[library]

    def require_unedited(self, code: CodeScope) -> None:
        """Raise `RotaError` if a file of `code` on disk differs from the snapshot."""
        for _, (path, content) in self._walk_imports(code):
            if not path.is_file() or path.read_bytes() != content:
                raise RotaError(f"refused: {path} changed after this process started; build again")

    def hash_all(self) -> str:
        """Return one hash of every package and library version that has been read."""
        files = {name: hash_bytes(text) for files in self._packages.values() for name, (_, text) in files.items()}
        return hash_content([files, self._versions])

    def read_again(self) -> SourceSnapshot:
        """Return a new snapshot of the same packages and libraries."""
        snapshot = SourceSnapshot()
        for name in self._packages:
            snapshot.load_package(name)
        snapshot._versions = {library: version(library) for library in self._versions}
        return snapshot

    def load_package(self, name: str) -> dict[str, SourceFile]:
        """Return the files of the top-level package or module `name`, by module name."""
        if name not in self._packages:
            self._packages[name] = {module: (path, path.read_bytes()) for module, path in _find_files(name)}
        return self._packages[name]

    def _walk_imports(self, code: CodeScope) -> Iterator[tuple[str, SourceFile]]:
        """Follow imports within this package and within the packages of `code.modules`."""
        followed_packages = {PACKAGE, *(module.partition(".")[0] for module in code.modules)}
        pending, visited = list(code.modules), {PACKAGE}  # its __init__ only exports the consumer's API
        while pending:
            module = pending.pop()
            package = module.partition(".")[0]
            if module in visited or package not in followed_packages or module.startswith(code.excluded_packages):
                continue
            visited.add(module)
            if file := self.load_package(package).get(module):
                yield module, file
                (path, text), parent = file, module.rpartition(".")[0]
                pending += [parent, *_list_imports(text, module if path.stem == "__init__" else parent)]
            elif module in code.modules:
                raise InputError(f"the module {module} has no source file, so its code cannot be fingerprinted")


def _find_files(package: str) -> Iterator[tuple[str, Path]]:
    spec = find_spec(package)
    if spec and spec.origin and not spec.submodule_search_locations:
        yield package, Path(spec.origin)
    for root in map(Path, (spec and spec.submodule_search_locations) or ()):
        for path in root.rglob("[!.]*.py"):
            yield ".".join((package, *path.relative_to(root).with_suffix("").parts)).removesuffix(".__init__"), path


@lru_cache(maxsize=1024)
def _list_imports(source: bytes, package: str) -> list[str]:
    """Return each imported name that may be a module. A file that does not parse is hashed, and fails when it runs."""
    names: list[str] = []
    with suppress(SyntaxError, ValueError, ImportError):
        nodes: list[ast.AST] = [ast.parse(source)]
        for node in nodes:
            if isinstance(node, ast.Import):
                names += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                base = resolve_name("." * node.level + (node.module or ""), package)
                names += [base, *(f"{base}.{alias.name}" for alias in node.names)]
            else:
                nodes += [child for child in ast.iter_child_nodes(node) if not isinstance(child, ast.expr)]
    return names


# Taken before the generators, the solver and the verifier are imported, so that it describes the code that runs.
LOADED_SOURCES = SourceSnapshot()
