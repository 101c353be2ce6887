"""A spec resolved against the current files: its inputs, the code of each job, and each stage's fingerprint."""

from functools import cached_property
from itertools import accumulate
from operator import or_
from typing import Literal

from msgspec.structs import replace

from ..core.canonical import encode_canonical_json, hash_content
from ..families.base_ward import BaseWardKnobs, create_base_family
from ..families.family import Knobs
from ..families.registry import FILES_FAMILY, find_entry_point, load_family
from ..families.roster_repair import ROSTER_REPAIR
from ..parsing.files import prefix_errors
from .execution.fingerprints import LOADED_SOURCES, CodeScope
from .project import Project
from .spec import read_spec
from .streams import SeedStream, divide_split
from .task_files import TaskFile, find_task_files, read_base

type Stage = Literal["tasks", "references", "verification", "version"]
STAGES: tuple[Stage, ...] = ("tasks", "references", "verification", "version")

_JOBS = "rota_assets.pipeline.jobs"
READ_FILES_CODE = CodeScope((f"{_JOBS}.read_files",), ("tzdata",), excluded_packages=("rota_assets.verifier",))
DISRUPT_BASE_CODE = CodeScope((f"{_JOBS}.disrupt_base",), ("tzdata",))
POLICY_RUN_CODE = CodeScope((f"{_JOBS}.run_policies",))
POLICY_SCORE_CODE = CodeScope((f"{_JOBS}.score_policies",))
SOLVE_CODE = CodeScope((f"{_JOBS}.solve",), ("ortools",))
VERIFY_CODE = CodeScope((f"{_JOBS}.verify",))
EXPLOIT_CODE = CodeScope((f"{_JOBS}.run_exploits",))
CONFIRM_CODE = CodeScope((f"{_JOBS}.confirm",), ("ortools",))

# The solve stage continues after the shards in the tasks manifest, so it must compute the same shard boundaries.
GENERATE_STAGE_CODE = CodeScope(
    ("rota_assets.pipeline.stages.generate",),
    excluded_packages=tuple(
        f"rota_assets.pipeline.{name}" for name in ("execution", "manifests", "plan", "schemas", "task_files")
    ),
)
# The other stages import these packages, which the job scopes or the freeze's scope cover.
_JOB_PACKAGES = tuple(f"rota_assets.{package}" for package in ("families", "solver", "verifier", "validation", "store"))
SOLVE_STAGE_CODE = CodeScope(("rota_assets.pipeline.stages.solve",), excluded_packages=_JOB_PACKAGES)
VERIFY_STAGE_CODE = CodeScope(("rota_assets.pipeline.stages.verify",), excluded_packages=_JOB_PACKAGES)
FREEZE_STAGE_CODE = CodeScope(
    ("rota_assets.pipeline.stages.freeze",), excluded_packages=("rota_assets.families", "rota_assets.solver")
)
# Every scope but the one that generates tasks, which depends on the family.
SHARED_CODE = (
    GENERATE_STAGE_CODE,
    SOLVE_CODE,
    SOLVE_STAGE_CODE,
    VERIFY_CODE,
    EXPLOIT_CODE,
    POLICY_RUN_CODE,
    POLICY_SCORE_CODE,
    CONFIRM_CODE,
    VERIFY_STAGE_CODE,
    FREEZE_STAGE_CODE,
)


class Plan:
    """The spec of the environment `name` in `project`, with its task files, as read when the plan is constructed."""

    def __init__(self, project: Project, name: str) -> None:
        self.project, self.name = project, name
        self.path = project.get_spec_path(name)
        self.spec = spec = read_spec(self.path)
        self.from_files = spec.family == FILES_FAMILY
        self.time_limit = spec.solver.max_deterministic_time
        self.files: list[TaskFile] = []  # the files of all splits, or the base
        self.files_by_split: dict[str, list[TaskFile]] = {}
        self.knobs: dict[str, Knobs] = {}  # by split; the files family has none
        # An author's ward as tasks may show it, so that workers need neither its file nor its names.
        self.base_json = ""
        if self.from_files:
            self.files_by_split = find_task_files(project.root, spec.generator["paths"], self.path)
            self.files = [file for files in self.files_by_split.values() for file in files]
            self.splits = {split: len(files) for split, files in self.files_by_split.items()}
            self.streams = [SeedStream(split, file_count) for split, file_count in self.splits.items()]
            self.generator_version = "1"
            self.generate_code, self.world_description = READ_FILES_CODE, "Tasks read from their author's own files."
            return
        family = load_family(spec.family)
        self.generate_code = CodeScope((f"{_JOBS}.generate", find_entry_point(spec.family).module), ("tzdata",))
        if spec.family == ROSTER_REPAIR.name and "base" in spec.generator:
            with prefix_errors(f"{self.path}: generator.base"):
                file, ward = read_base(project.root, BaseWardKnobs(**spec.generator), spec.salt)
            self.files, self.generate_code, family = [file], DISRUPT_BASE_CODE, create_base_family(ward)
            self.base_json = encode_canonical_json(ward).decode()
            size = {"staff": len(ward.staff), "days": ward.days}
            self.spec = spec = replace(
                spec,
                generator=spec.generator | size,
                overrides={split: table | size for split, table in spec.overrides.items()},
            )
        self.splits, self.generator_version = spec.splits, family.version
        self.knobs = {split: family.parse_knobs(spec.get_generator(split)) for split in spec.splits}
        self.streams = [
            stream for split, count in spec.splits.items() for stream in divide_split(split, count, self.knobs[split])
        ]
        descriptions = {split: family.describe(knobs) for split, knobs in self.knobs.items()}
        self.world_description = (
            " ".join(f"In {split}: {text}" for split, text in descriptions.items())
            if len(set(descriptions.values())) > 1
            else next(iter(descriptions.values()))
        )

    @cached_property
    def inputs(self) -> dict[Stage, dict[str, str]]:
        """For each stage, the hash of each input of that stage or an earlier one.

        The keys are stored in versions and shown to users, so they must not change.
        """
        spec, runs_policies = self.spec, any(knobs.selects_seeds() for knobs in self.knobs.values())
        direct_inputs: dict[Stage, dict[str, object]] = {
            "tasks": {
                "the generator's code": LOADED_SOURCES.hash_code(self.generate_code._replace(libraries=())),
                "the generator's declared version": self.generator_version,
                "the code that shards seeds": LOADED_SOURCES.hash_code(GENERATE_STAGE_CODE),
                "the time-zone database": LOADED_SOURCES.get_library_version("tzdata"),
                "the spec's family, salt or generator": [spec.family, spec.salt, spec.generator, spec.overrides],
                "the spec's splits": spec.splits,
                "a task file": self.files,
            },
            "references": {
                "the model's code": LOADED_SOURCES.hash_code(SOLVE_CODE._replace(libraries=())),
                "the OR-Tools version": LOADED_SOURCES.get_library_version("ortools"),
                "the spec's solver settings": self.time_limit,
                "the code that selects seeds": [
                    LOADED_SOURCES.hash_code(code) for code in (SOLVE_STAGE_CODE, *[POLICY_RUN_CODE] * runs_policies)
                ],
            },
            "verification": {
                "the verifier's code": LOADED_SOURCES.hash_code(VERIFY_CODE),
                "the checks' code": [
                    LOADED_SOURCES.hash_code(code._replace(libraries=()))
                    for code in (EXPLOIT_CODE, POLICY_SCORE_CODE, CONFIRM_CODE, VERIFY_STAGE_CODE)
                ],
                "the spec's scoring": spec.scoring,
                "the spec's checks": spec.checks,
            },
            "version": {
                "the prompts or the freezing code": LOADED_SOURCES.hash_code(FREEZE_STAGE_CODE),
                "the spec's play settings": spec.play,
                "the store's location": self.project.open_store().storage.get_location(),
            },
        }
        hashes = ({key: hash_content(value)[:16] for key, value in direct_inputs[stage].items()} for stage in STAGES)
        return dict(zip(STAGES, accumulate(hashes, or_), strict=True))

    def get_fingerprint(self, stage: Stage) -> str:
        """Return the hash of all the inputs of `stage`."""
        return hash_content(self.inputs[stage])[:16]

    def compute_hash(self) -> str:
        """Return a hash of the whole plan, including the settings that affect no result."""
        return hash_content([self.get_fingerprint("version"), self.spec])
