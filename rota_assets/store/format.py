"""The stored format: the files of a version, and what its digest covers. docs/formats.md specifies it."""

from collections.abc import Mapping, Sequence
from typing import Any

from msgspec import Struct, field

from ..core.canonical import hash_content
from ..world.play import Play
from ..world.reference import SolverRecord
from ..world.score import Scoring

FORMAT = 3  # of new versions; every earlier format is read too

# A chunk is one stored Parquet file of tasks. The digest covers a hash of each chunk, so that a reader can verify one
# chunk against a pin. Changing this number therefore changes every new digest.
TASKS_PER_CHUNK = 64

# Rosters are left out, because tied optima differ between machines.
IDENTIFYING_COLUMNS = (
    "task_id",
    "split",
    "task",
    "status",
    "objective",
    "objective_value",
    "best_objective_bound",
    "open",
    "changes",
    "baseline_status",
    "baseline_cost",
    "baseline_changes",
    "direct_status",  # from format 3, as is the next
    "direct_cost",
)

AUDIT_SAMPLE = 8  # tasks that an audit solves again, by default

MANIFEST = "manifest.json"
CONFORMANCE = "conformance.json"
SEEDS = "seeds.parquet"
EVIDENCE = "evidence.parquet"

# The outcomes of a seed, with their descriptions.
OUTCOMES = {
    "delivered": "in the version",
    "infeasible": "INFEASIBLE: no valid roster exists",
    "unknown": "UNKNOWN: no roster, or no proof of the least open places, after a retry",
    "duplicate": "the same task came earlier",
    "no_saving": "the baseline costs no more than the reference",
    "difficulty": "the scripted policies show that it is too easy or too hard for its level",
    "surplus": "the split already had its share of tasks that can, or can't, be fully staffed",
}


def get_chunk_path(index: int) -> str:
    """Return the path of chunk number `index` in a version's directory."""
    return f"tasks/{index:06}.parquet"


def get_ids_path(split: str) -> str:
    """Return the path of the id list of `split` in a version's directory."""
    return f"ids/{split}.parquet"


def hash_chunk(columns: Mapping[str, Sequence[Any]]) -> str:
    """Return the hash of the identifying `columns` of one chunk, as far as its format has them."""
    return hash_content({name: columns[name] for name in IDENTIFYING_COLUMNS if name in columns})


class Entry(Struct, frozen=True):
    """`NAME/versions/N.json`. It makes the version exist, so it is written last, and only if absent."""

    format: int
    name: str
    number: int
    digest: str
    tasks: int
    folder: str  # the directory under NAME/data
    manifest_sha256: str

    @property
    def pin(self) -> str:
        return f"{self.name}@{self.number}+sha256:{self.digest}"


class Identity(Struct, frozen=True):
    """What a consumer can observe of a version. The digest is the SHA-256 of its canonical JSON."""

    family: str
    generator_version: str
    verifier_version: str
    scoring: Scoring
    play: Play
    probe_scores: list[dict[str, float | None]]  # of the probes for the features that the tasks use
    splits: dict[str, str]  # by split, the hash of its task ids
    chunks: list[str]  # the hash of each chunk, in order of task id
    levels: dict[str, str] = {}  # by split, the hash of its tasks' levels; from format 3


class Provenance(Struct, frozen=True):
    """How a version was built. It is not part of the digest."""

    frozen_at: str
    package_version: str
    python: str
    platform: str
    spec: dict[str, Any]  # with the salt's hash in place of the salt
    inputs: dict[str, str]  # by name, a hash of each input of the build
    world: str  # the description of the family and its rule pack
    model_version: str
    solver: SolverRecord


class CheckResult(Struct, frozen=True):
    """The result of one of a build's checks."""

    name: str
    passed: bool
    summary: str
    unconfirmed: bool = False  # it did not pass, but found no fault either, so it does not block a freeze

    @property
    def failed(self) -> bool:
        return not self.passed and not self.unconfirmed

    @property
    def label(self) -> str:
        return "FAILED" if self.failed else "passed" if self.passed else "unconfirmed"


class Manifest(Struct, frozen=True):
    """`manifest.json`, which describes a version and holds the hashes of its other files."""

    format: int
    identity: dict[str, Any]  # as it was hashed, whatever fields a later release adds to Identity
    splits: dict[str, int]
    dropped: dict[str, int]  # seeds, by reason
    largest_task_bytes: int
    first_ids: list[str]  # of each chunk
    checks: list[CheckResult]
    provenance: Provenance
    files: dict[str, str]  # the SHA-256 of every other file in the version's directory


class Withdrawal(Struct, frozen=True):
    """The reason for a withdrawal, and its UTC time."""

    reason: str
    at: str


class Audit(Struct):
    """The result of one audit."""

    pin: str
    at: str
    machine: dict[str, str]
    passed: bool = False
    files_checked: int = 0
    references_verified: int = 0
    solved_again: int = 0
    problems: list[str] = field(default_factory=list)
    not_compared: list[str] = field(default_factory=list)
    recorded: bool = True  # whether it was written to the store, which may be read-only
