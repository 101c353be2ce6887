"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

type JsonOption = Annotated[bool, Parameter(name="--json", help="Print JSON, and nothing else, on standard output.")]
type HtmlOption = Annotated[Path | None, Parameter(help="Also write a self-contained HTML page here.")]
type StoreOption = Annotated[str | None, Parameter(help="A directory or URL. By default ROTA_STORE, or ./store.")]
type AllowWithdrawnOption = Annotated[bool, Parameter(help="Use the version even if it was withdrawn.")]
type AnyVersionOption = Annotated[bool, Parameter(help="Also score episodes that were played on another version.")]
