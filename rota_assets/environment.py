"""Load a pinned version, to play and score it. This needs no Dagster, OR-Tools or pandera, and never solves."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache, partial
from itertools import compress
from typing import Any

import msgspec

from .core.errors import InputError, describe_unknown, quote_value
from .interaction import single_turn
from .interaction.attempt import Attempt
from .interaction.drift import find_score_drift, has_prompt_drift
from .interaction.prompt_builder import PromptBuilder
from .interaction.tools import Tool, describe_tools
from .interaction.wording import Wording
from .store.store import Store
from .store.version import Version
from .verifier.conformance import DriftError
from .verifier.findings import build_gate_finding
from .verifier.inspection import Inspector
from .verifier.scoring import build_invalid_score, score_episode
from .verifier.submission import read_submission
from .verifier.truthful_episode import build_truthful_episode
from .world.episode import Episode
from .world.reference import FrozenReference, Target
from .world.score import Check, Finding, Score
from .world.task import Task, decode_task

_BATCH_BYTES = 16 * 2**20
_TASK_KEY = r'"task"\s*:\s*"([^"]{0,200})'
_TASK_KEY_IN_TEXT, _TASK_KEY_IN_BYTES = re.compile(_TASK_KEY), re.compile(_TASK_KEY.encode())
_PREPARED_BYTES = 16 * 2**20  # of task JSON; a prepared task takes about ten times its JSON
_PREFETCH_MAX_BYTES = 256 * 2**20  # of task JSON, which Parquet compresses about tenfold


def load(pin: str, store: str | os.PathLike[str] | None = None, *, allow_withdrawn: bool = False) -> Environment:
    """Open a version of an environment.

    Parameters
    ----------
    pin
        `NAME@3`, `NAME@sha256:HEX`, `NAME@3+sha256:HEX` or `NAME@latest`.
    store
        A directory or a URL. The default is `ROTA_STORE`, or else `./store`.
    allow_withdrawn
        Open the version even if it was withdrawn.

    Raises
    ------
    InputError
        The pin names no version, or the store can't be read.
    WithdrawnError
        The version was withdrawn.
    DamagedVersionError
        A file differs from what was frozen.
    """
    opened_store = Store(store)
    return Environment(Version(opened_store, opened_store.resolve_pin(pin, allow_withdrawn=allow_withdrawn)))


def is_unattributed(result: Score) -> bool:
    """Return whether the episode behind `result` names no task of the version that scored it."""
    findings = result.checks[Check.VALIDITY].findings
    return result.task is None or bool(findings and findings[0].code == "other_version")


def _split_batches(episodes: Iterable[object]) -> Iterator[list[object]]:
    batch: list[object] = []
    batch_bytes = 0
    for episode in episodes:
        batch.append(episode)
        batch_bytes += max(1000, len(episode) if isinstance(episode, bytes | str) else 10_000)
        if batch_bytes > _BATCH_BYTES:
            yield batch
            batch, batch_bytes = [], 0
    yield batch


def _extract_sort_key(episode: object) -> str:
    """Return a sort key that groups episodes by task. It parses nothing, and a wrong key only makes scoring slower."""
    match episode:
        case Episode(task=str(task_id)) | dict({"task": str(task_id)}):
            return task_id
        case str() if text_match := _TASK_KEY_IN_TEXT.search(episode):
            return text_match[1]
        case bytes() | bytearray() if bytes_match := _TASK_KEY_IN_BYTES.search(episode):
            return bytes_match[1].decode(errors="replace")
    return ""


class Environment:
    """One version of an environment, as `load` returns it. It is thread-safe, fork-safe and picklable.

    Attributes
    ----------
    name, number, digest
        The environment's name, and the version's number and SHA-256 digest.
    pin
        The full pin, `NAME@NUMBER+sha256:DIGEST`.
    splits
        The number of tasks in each split.
    scoring
        The version's scoring settings.
    max_steps
        The number of tool calls that an attempt may make.
    """

    def __init__(self, version: Version) -> None:
        self.version = version
        self.name, self.number = version.entry.name, version.entry.number
        self.digest, self.pin = version.entry.digest, version.entry.pin
        self._label = f"{self.name}@{self.number}"
        self.splits = dict(version.manifest.splits)
        self.scoring = version.identity.scoring
        self.max_steps = version.identity.play.max_steps
        self._wording = Wording(version.identity.play.wording)
        task_bytes = version.manifest.largest_task_bytes
        self._get_prepared_task = lru_cache(max(4, _PREPARED_BYTES // task_bytes))(self._prepare_task)
        if version.store.mirror and len(self) * task_bytes <= _PREFETCH_MAX_BYTES:
            self.download()

    def __repr__(self) -> str:
        return f"<Environment {self.pin}>"

    def __len__(self) -> int:
        return self.version.entry.tasks

    def __contains__(self, task_id: str) -> bool:
        return self.version.find_row(task_id) is not None

    def __reduce__(self) -> tuple[Callable[[], Environment], tuple[()]]:
        """Unpickling opens the same pin again."""
        return partial(load, self.pin, self.version.store.storage.get_location(), allow_withdrawn=True), ()

    def download(self) -> None:
        """Read and verify every file now. The files of a remote store are then in the local cache."""
        self.version.check_files()

    def resolve_split(self, name: str) -> str:
        """Return the split that `name` means in any letter case, as `splits` spells it."""
        if (split := name.lower()) not in self.splits:
            raise InputError(f"{self._label}: {describe_unknown('split', name, self.splits)}")
        return split

    def task_ids(self, split: str | None = None, *, level: int | None = None) -> list[str]:
        """Return the task ids in sorted order.

        Parameters
        ----------
        split
            The name of a split, in any letter case. None means all splits.
        level
            One of `levels`, to return only the tasks of that difficulty. None means all tasks.
        """
        if split is None:
            return sorted(task_id for name in self.splits for task_id in self.task_ids(name, level=level))
        task_ids = self.version.read_task_ids(split := self.resolve_split(split))
        if level is None:
            return task_ids
        if level not in self.levels:
            known = f"its levels are {', '.join(map(str, self.levels))}" if self.levels else "its tasks have no levels"
            raise InputError(f"{self._label} has no task of level {quote_value(level)}; {known}")
        return list(compress(task_ids, (value == level for value in self.version.read_task_levels(split))))

    @cached_property
    def levels(self) -> list[int]:
        """The difficulty levels that the version's tasks have, in ascending order. It is empty if they have none."""
        return sorted({level for split in self.splits for level in self.version.read_task_levels(split) if level})

    def task(self, task_id: str) -> Task:
        """Return one task.

        Parameters
        ----------
        task_id
            One of `task_ids()`.
        """
        return decode_task(self.version.require_row(task_id)["task"])

    def tasks(self, split: str | None = None) -> Iterator[Task]:
        """Iterate over the tasks in order of id.

        Parameters
        ----------
        split
            The name of a split, in any letter case. None means all splits.
        """
        return (decode_task(row["task"]) for row in self._iterate_rows(split))

    def reference(self, task_id: str) -> FrozenReference:
        """Return a task's reference record: its best roster, its baseline and their proofs' status.

        Parameters
        ----------
        task_id
            One of `task_ids()`.
        """
        return FrozenReference.from_row(self.version.require_row(task_id))

    def reference_episode(self, task_id: str) -> Episode:
        """Return the reference roster with correct notices and a true report. It scores 1.

        Parameters
        ----------
        task_id
            One of `task_ids()`.
        """
        return self._build_reference_episode(self.version.require_row(task_id))

    def reference_episodes(self, split: str | None = None) -> Iterator[Episode]:
        """Iterate over the reference episodes in order of task id.

        Parameters
        ----------
        split
            The name of a split, in any letter case. None means all splits.
        """
        return map(self._build_reference_episode, self._iterate_rows(split))

    @cached_property
    def tools(self) -> list[Tool]:
        """The tools to offer an agent. They are the same for every task of the version."""
        return describe_tools(self.version.identity.play)

    def start(self, task_id: str) -> Attempt:
        """Start an attempt, to be played through the tools.

        Parameters
        ----------
        task_id
            One of `task_ids()`.
        """
        self._reject_drift(self._prompt_drift)
        return Attempt(self._require_prepared_task(task_id)[0], self.version.identity.play, self.digest)

    def replay(self, task_id: str, log: Iterable[Sequence[Any]]) -> Attempt:
        """Return the attempt that results from repeating logged calls.

        Parameters
        ----------
        task_id
            One of `task_ids()`.
        log
            An attempt's `log`, which may have been converted to JSON and back.
        """
        attempt = self.start(task_id)
        for tool, arguments in log:
            attempt.call(tool, arguments)
        return attempt

    def prompt(self, task_id: str) -> str:
        """Return the whole task as one prompt. `score_completion` scores the reply.

        Parameters
        ----------
        task_id
            One of `task_ids()`.
        """
        self._reject_drift(self._prompt_drift)
        return single_turn.build_prompt(self._require_prepared_task(task_id)[0])

    def score_completion(self, task_id: str, text: str) -> Score:
        """Score a reply to `prompt`. The answer is the last top-level JSON object outside any reasoning block.

        Parameters
        ----------
        task_id
            One of `task_ids()`.
        text
            The model's whole reply.
        """
        self._reject_drift(self._score_drift)
        prompts, target = self._require_prepared_task(task_id)
        episode, finding = single_turn.read_completion(text, prompts.inspector, self.version.identity.play.revision)
        if finding:
            return build_invalid_score((finding,), episode, self.scoring, task_id, self.digest)
        return score_episode(episode, prompts.inspector, target, self.scoring, self.digest)

    def score(self, episode: object, *, any_version: bool = False) -> Score:
        """Score one episode. A malformed one scores 0 with a finding, and never raises an exception.

        Parameters
        ----------
        episode
            An `Episode`, a dict, or JSON as text or bytes.
        any_version
            Also score an episode that was played on another version. By default it scores 0.
        """
        self._reject_drift(self._score_drift)
        submission = read_submission(episode)
        if isinstance(submission, Finding):
            return build_invalid_score((submission,), {}, self.scoring, None, self.digest)
        task_id = submission.get("task")
        prepared = self._get_prepared_task(task_id) if type(task_id) is str and len(task_id) < 1000 else None
        if prepared is None:
            finding = build_gate_finding(
                "unknown_task", f"The episode's task, {quote_value(task_id)}, is not in {self._label}."
            )
            return build_invalid_score((finding,), submission, self.scoring, None, self.digest)
        episode_version = submission.get("version")
        if (
            episode_version is not None
            and episode_version != self.digest
            and not any_version
            and not self._is_named_by(episode_version)
        ):
            finding = build_gate_finding(
                "other_version", f"The episode was played on version {quote_value(episode_version)}, not on {self.pin}."
            )
            return build_invalid_score((finding,), submission, self.scoring, task_id, self.digest)
        if "roster" not in submission and isinstance(text := submission.get("completion"), str):
            # `rota eval` saves a reply that gives no roster as it is, and only the reply shows the cause.
            score = self.score_completion(prepared[0].task.id, text)
            if not score.checks[Check.VALIDITY].score:
                return score
        return score_episode(submission, prepared[0].inspector, prepared[1], self.scoring, self.digest)

    def score_all(self, episodes: Iterable[object], *, any_version: bool = False) -> Iterator[Score]:
        """Yield the score of each episode, in order. On shuffled episodes this is faster than `score`.

        Parameters
        ----------
        episodes
            Any number of episodes, in the forms that `score` takes.
        any_version
            Also score an episode that was played on another version. By default it scores 0.
        """
        for batch in _split_batches(episodes):
            # Grouping by task reads each chunk and prepares each task only once.
            sorted_indexes = sorted(range(len(batch)), key=lambda index: _extract_sort_key(batch[index]))
            scores = {index: self.score(batch[index], any_version=any_version) for index in sorted_indexes}
            yield from (scores[index] for index in range(len(batch)))

    def check_conformance(self) -> None:
        """Raise DriftError unless this release scores and prompts as the one that froze the version did."""
        self._reject_drift(self._score_drift)
        self._reject_drift(self._prompt_drift)

    def _reject_drift(self, drift: str | None) -> None:
        if drift:
            raise DriftError(f"{drift}. Use rota-assets {self.version.manifest.provenance.package_version} for it.")

    @cached_property
    def _score_drift(self) -> str | None:
        drift = find_score_drift(self.version)
        return drift and f"this verifier does not score {self._label} as the one that froze it did: {drift}"

    @cached_property
    def _prompt_drift(self) -> str | None:
        message = f"this release does not lay out the prompts of {self._label} as the one that froze it did"
        return message if has_prompt_drift(self.version) else None

    def _is_named_by(self, version: object) -> bool:
        digits = version.rpartition(":")[2].lower() if isinstance(version, str) else ""
        return len(digits) >= 12 and self.digest.startswith(digits)

    def _prepare_task(self, task_id: str) -> tuple[PromptBuilder, Target] | None:
        if (row := self.version.find_row(task_id)) is None:
            return None
        return PromptBuilder(Inspector(decode_task(row["task"])), self.scoring, self._wording), Target.from_row(row)

    def _require_prepared_task(self, task_id: str) -> tuple[PromptBuilder, Target]:
        if (prepared := self._get_prepared_task(task_id)) is None:
            raise self.version.build_unknown_task_error(task_id)
        return prepared

    def _build_reference_episode(self, row: dict[str, Any]) -> Episode:
        inspector = Inspector(decode_task(row["task"]))
        return build_truthful_episode(msgspec.json.decode(row["roster"]), inspector, row["open"], self.digest)

    def _iterate_rows(self, split: str | None) -> Iterator[dict[str, Any]]:
        splits = self.splits if split is None else (self.resolve_split(split),)
        return (row for row in self.version.iterate_rows() if row["split"] in splits)
