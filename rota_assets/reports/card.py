"""A version's card: its content, its provenance, the validation results, and what its references do not prove."""

import json
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any, Literal

import msgspec
import polars as pl
from msgspec import Struct, field

from ..families.registry import FILES_FAMILY
from ..pipeline.metrics import BASELINE_SAVING, OPTIMALITY_GAP
from ..store.format import EVIDENCE, OUTCOMES, SEEDS, Audit, CheckResult, Provenance
from ..store.version import Version
from ..verifier.scoring import get_cost_method, get_weights
from ..world.features import list_features
from ..world.reference import PRICED_OBJECTIVE, REPAIR_OBJECTIVE, SolverRecord
from ..world.rules import RULE_TYPES
from ..world.task import decode_task
from .document import Document, Plot, Section, Table, format_number
from .plots import compute_histogram
from .policy_table import PolicyResult, build_policy_table, summarize_policies

_SAMPLE_SIZE = 512  # task ids are hashes, so the first tasks are an unbiased sample
_MAX_AUDITS = 10
_OBJECTIVE_DESCRIPTIONS = {
    "wage_cost": "The reference is the cheapest roster with no open place. The baseline is the most expensive one, "
    "by wages and premiums.",
    REPAIR_OBJECTIVE: "The reference has the fewest open places, then the lowest cost, then the fewest changes. "
    "The baseline has as few open places, but puts the fewest changes before the lowest cost.",
    PRICED_OBJECTIVE: "The reference has the lowest cost, including the penalties for understaffing and overstaffing. "
    "There is no baseline, so cost is scored by ratio.",
}
_PROOF_METHOD_DESCRIPTIONS = {
    "variable_bounds": "the bounds of the variables",
    "lp_bound": "an exact bound from the LP relaxation (Glop) and its cuts",
    "branch_and_price": "branch and price",
    "cp_sat": "CP-SAT's search",
}
_SALT_DESCRIPTIONS = {
    "public": "public: anyone can regenerate the test split",
    "secret": "secret: only those who have the salt can regenerate the test split",
}
_BUILT_IN_RULES = (
    "one shift a day, no overlapping shifts, availability and leave, required skills, agency limits, "
    "and no change to a shift that has started"
)
_UNMODELLED_CONSTRAINTS = "fatigue, the timing of breaks within a shift, and work after the horizon"
# The features of `world.features` that a card names.
_FEATURE_DESCRIPTIONS = {
    "history": "a worked history",
    "leave": "leave",
    "declines": "declined dates",
    "unavailable_shifts": "unavailability by shift or weekday",
    "supernumerary": "supernumerary staff",
    "premiums": "premiums",
    "wishes": "wishes",
    "agencies": "agencies",
    "periods": "cover by period of the day",
    "max_count": "cover ranges",
    "min_count": "minimum and preferred cover",
    "roles": "roles",
    "notes": "notes",
}


class Card(Struct):
    """The output of `rota show --json`."""

    name: str
    number: int
    digest: str
    pin: str
    task_count: int = field(name="tasks")
    withdrawal_reason: str | None = field(name="withdrawn")
    family: str
    salt: Literal["public", "secret"] | None  # None if the tasks come from files
    world: str
    objectives: list[str]
    sample_size: int = field(name="tasks_read")  # the number of tasks behind the objectives, rules and features
    rules: list[str]
    soft_rules: list[str]  # those of `rules` that have a weight in some task
    rules_not_used: list[str]
    features: list[str]  # the optional parts of the task format that some task uses
    scoring: dict[str, Any]
    play: dict[str, Any]
    splits: dict[str, int]
    dropped: dict[str, int]  # seed counts by reason
    statuses: dict[str, int]
    proved_by: dict[str, int]  # reference counts by proof method
    baseline_proved_by: dict[str, int]
    gap_histogram: dict[str, int] = field(name="gaps")
    effort_histogram: dict[str, int] = field(name="effort")
    saving_histogram: dict[str, int] = field(name="room")
    checks: list[CheckResult]
    policies: dict[str, float]  # mean totals by policy name
    policy_results: list[PolicyResult]
    levels: dict[int, int]  # task counts
    exploits: list[dict[str, Any]]
    second_solver: dict[str, int]  # task counts by outcome
    audits: list[Audit]
    versions: dict[str, str]
    solver: SolverRecord
    provenance: Provenance
    limits: list[str]

    def build_document(self) -> Document:
        """Return the card as a document."""
        sections = [
            *([Section("Withdrawn", [self.withdrawal_reason])] if self.withdrawal_reason else []),
            _build_overview_section(self),
            Section(
                "What policies earn on a sample",
                [build_policy_table(self.policy_results, is_repair=self.objectives == [REPAIR_OBJECTIVE])],
            ),
            _build_reference_section(self),
            *_build_validation_sections(self),
            Section("What a reference does not prove", self.limits),
            *_build_provenance_sections(self),
        ]
        return Document(f"{self.name}@{self.number}", self.pin, sections)


def build_card(version: Version) -> Card:
    """Compute the card of `version`, in any stored format, from its manifest, its tables and a sample of its tasks."""
    entry, manifest, identity = version.entry, version.manifest, version.identity
    delivered = pl.scan_parquet(version.read_file(SEEDS)).filter(outcome="delivered")
    metrics = delivered.select(
        "deterministic_time", gap=OPTIMALITY_GAP, saving=BASELINE_SAVING, optimal=pl.col("status") == "OPTIMAL"
    ).collect(engine="streaming")
    optimal_count = int(metrics["optimal"].sum())
    evidence = pl.read_parquet(version.read_file(EVIDENCE))
    rows = list(islice(version.iterate_rows(), _SAMPLE_SIZE))
    tasks = [decode_task(row["task"]) for row in rows]
    rule_kinds = {rule.kind for task in tasks for rule in task.rules}
    features = {feature for task in tasks for feature in list_features(task)}
    weights = list(dict.fromkeys(get_weights(task, identity.scoring) for task in tasks))
    methods = sorted({get_cost_method(task.kind, identity.scoring) for task in tasks})
    policy_results = summarize_policies(evidence)
    level_counts = Counter(level for split in manifest.splits for level in version.read_task_levels(split) if level)
    withdrawal = version.store.read_withdrawal(entry)

    def aggregate_evidence(kind: str, group_column: str, **aggregates: pl.Expr) -> pl.DataFrame:
        return evidence.filter(kind=kind).group_by(group_column, maintain_order=True).agg(**aggregates)

    return Card(
        name=entry.name,
        number=entry.number,
        digest=entry.digest,
        pin=entry.pin,
        task_count=entry.tasks,
        withdrawal_reason=withdrawal.reason if withdrawal else None,
        family=identity.family,
        salt=_classify_salt(version),
        world=manifest.provenance.world,
        objectives=sorted({row["objective"] for row in rows}),
        sample_size=len(rows),
        rules=sorted(rule_kinds),
        soft_rules=sorted({rule.kind for task in tasks for rule in task.rules if rule.weight is not None}),
        features=[name for name in _FEATURE_DESCRIPTIONS if name in features],
        rules_not_used=sorted({str(rule_type.__struct_config__.tag) for rule_type in RULE_TYPES} - rule_kinds),
        scoring=msgspec.to_builtins(identity.scoring)
        | {"weights": msgspec.to_builtins(weights), "cost": " or ".join(methods)},
        play={"max_steps": identity.play.max_steps, "tools": identity.play.tools},
        splits=manifest.splits,
        dropped=manifest.dropped,
        statuses={"OPTIMAL": optimal_count, "FEASIBLE": metrics.height - optimal_count},
        proved_by=_count_proof_methods(delivered, "status", "proved_by"),
        baseline_proved_by=_count_proof_methods(delivered, "baseline_status", "baseline_proved_by"),
        gap_histogram=compute_histogram(metrics["gap"], "%", 100),
        effort_histogram=compute_histogram(metrics["deterministic_time"], " ms", 1000),
        saving_histogram=compute_histogram(metrics["saving"], "%", 100),
        checks=manifest.checks,
        policies={result.policy: result.mean for result in policy_results if result.level is None},
        policy_results=policy_results,
        levels=dict(sorted(level_counts.items())),
        exploits=aggregate_evidence(
            "exploit", "name", tasks=pl.len(), stopped=pl.col("outcome").eq("held").sum(), best=pl.max("score")
        ).to_dicts(),
        second_solver=dict(aggregate_evidence("second_solver", "outcome", tasks=pl.len()).iter_rows()),
        audits=version.store.read_audits(entry, _MAX_AUDITS),
        versions={
            "generator": identity.generator_version,
            "model": manifest.provenance.model_version,
            "verifier": identity.verifier_version,
        },
        solver=manifest.provenance.solver,
        provenance=manifest.provenance,
        limits=_list_limitations(entry.format),
    )


def flatten_settings(settings: dict[str, Any], prefix: str = "") -> dict[str, str]:
    """Return each value of the nested dict `settings` as text, keyed by `prefix` and its dotted path."""
    flattened: dict[str, str] = {}
    for key, value in settings.items():
        if isinstance(value, dict):
            flattened |= flatten_settings(value, f"{prefix}{key}.")
        else:
            flattened[f"{prefix}{key}"] = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return flattened


def _classify_salt(version: Version) -> Literal["public", "secret"] | None:
    if version.identity.family == FILES_FAMILY:
        return None
    return "secret" if version.manifest.provenance.spec["salt_sha256"] else "public"


def _count_proof_methods(delivered: pl.LazyFrame, status_column: str, method_column: str) -> dict[str, int]:
    """The seeds table of a version frozen by release 0.2.0 or earlier has no `method_column`."""
    recorded = pl.col(method_column) if method_column in delivered.collect_schema() else pl.lit("not recorded")
    method = pl.when(pl.col(status_column) == "OPTIMAL").then(recorded).otherwise(pl.lit("not proven"))
    counts = delivered.drop_nulls(status_column).group_by(method=method).len().sort("method")
    return dict(counts.collect(engine="streaming").iter_rows())


def _list_limitations(stored_format: int) -> list[str]:
    """The releases that wrote format 1 gave the second solver the first solver's model."""
    return [
        "An OPTIMAL reference is the best roster under the task's own rules and prices. That does not prove that the "
        "roster is lawful, fair or safe in a real workplace.",
        "A FEASIBLE reference is only the best roster that the solver found. A better one may exist, with a cost as "
        "low as the reference's bound.",
        "The verifier accepted every reference, but the exploits, the neighbour search and the second solver ran on "
        "only a sample of the tasks. "
        + (
            "The second solver used the same model as the first, so it checked the proofs but not the model."
            if stored_format == 1
            else "The second solver used a separately written model, so it checked both the proofs and the model."
        ),
        "A task can have several optimal rosters, so other rosters may score as well as the stored one.",
    ]


def _build_overview_section(card: Card) -> Section:
    sample_note = f" (in the first {card.sample_size} tasks)" if card.sample_size < card.task_count else ""
    rows = [
        ("tasks", ", ".join(f"{count:,} {split}" for split, count in card.splits.items())),
        *(
            [("levels", ", ".join(f"{count:,} at {level}" for level, count in card.levels.items()))]
            if card.levels
            else []
        ),
        ("family", card.family),
        *([("salt", _SALT_DESCRIPTIONS[card.salt])] if card.salt else []),
        *(("objective", _OBJECTIVE_DESCRIPTIONS.get(name, name)) for name in card.objectives),
        ("scoring", _describe_scoring(card.scoring)),
        ("rules modelled", f"{', '.join(card.rules) or 'none'}{sample_note}. Every task also has: {_BUILT_IN_RULES}"),
        *([("soft rules", ", ".join(card.soft_rules))] if card.soft_rules else []),
        *([("tasks have", ", ".join(_FEATURE_DESCRIPTIONS[name] for name in card.features))] if card.features else []),
        ("rules not used", ", ".join(card.rules_not_used) or "none"),
        ("never modelled", _UNMODELLED_CONSTRAINTS),
        ("play", f"{len(card.play['tools'])} tools, and at most {card.play['max_steps']} calls in an attempt"),
    ]
    return Section("Overview", [*([card.world] if card.world else []), Table((), rows)])


def _describe_scoring(scoring: dict[str, Any]) -> str:
    weights_text = "; or ".join(
        ", ".join(f"{name} {weight:g}" for name, weight in weights.items() if weight) for weights in scoring["weights"]
    )
    penalty = scoring["false_success_penalty"]
    penalty_text = f" A false claim of success lowers the reward by {penalty:g}." if penalty else ""
    shaping_text = " The reward also credits progress below the gates." * scoring["shaped_reward"]
    return f"The cost scale is {scoring['cost']}. The weights are {weights_text}.{penalty_text}{shaping_text}"


def _build_reference_section(card: Card) -> Section:
    plots = [
        Plot("Status of the references", card.statuses),
        Plot("Gap between the cost and its bound", card.gap_histogram),
        Plot("Saving, as a share of the baseline's cost", card.saving_histogram),
        Plot("Solver effort, in deterministic time", card.effort_histogram),
    ]
    proof_rows = [
        (
            ", and ".join(_PROOF_METHOD_DESCRIPTIONS.get(name, name) for name in method.split("+")),
            *(f"{counts.get(method, 0):,}" for counts in (card.proved_by, card.baseline_proved_by)),
        )
        for method in card.proved_by | card.baseline_proved_by
    ]
    dropped_rows = [(reason, f"{count:,}", OUTCOMES.get(reason, "")) for reason, count in card.dropped.items()]
    return Section(
        "References",
        [
            [plot for plot in plots if plot.counts],
            Table(("proved by", "references", "baselines"), proof_rows),
            Table(("dropped as", "seeds", "meaning"), dropped_rows) if dropped_rows else "No seed was dropped.",
        ],
    )


def _build_validation_sections(card: Card) -> Iterator[Section]:
    check_rows = [(check.name, check.label, check.summary) for check in card.checks]
    yield Section("Checks before the freeze", [Table(("check", "result", "summary"), check_rows)])
    exploit_rows = [
        (
            exploit["name"].replace("_", " "),
            f"{exploit['stopped']} of {exploit['tasks']}",
            format_number(exploit["best"]),
        )
        for exploit in card.exploits
    ]
    yield Section("Exploits", [Table(("exploit", "stopped", "highest total"), exploit_rows)], in_terminal=False)
    audit_table = Table(("time", "result", "machine", "notes"), list(map(_format_audit, card.audits)))
    yield Section("Audits", [audit_table if card.audits else "No audit has been recorded."])


def _format_audit(audit: Audit) -> tuple[str, ...]:
    notes = [*audit.problems[:2], *(f"not compared: {note}" for note in audit.not_compared)]
    machine = f"{audit.machine.get('host')}, Python {audit.machine.get('python')}"
    return audit.at, "passed" if audit.passed else "FAILED", machine, "; ".join(notes)


def _build_provenance_sections(card: Card) -> Iterator[Section]:
    provenance = card.provenance
    software = f"rota-assets {provenance.package_version}, Python {provenance.python}, {provenance.platform}"
    rows = [
        ("frozen", f"{provenance.frozen_at} by {software}"),
        ("versions", ", ".join(f"{component} {version}" for component, version in card.versions.items())),
        ("OR-Tools", str(card.solver["version"])),
    ]
    yield Section("Provenance", [Table((), rows)])
    settings_by_title: dict[str, dict[str, Any]] = {
        "Spec": provenance.spec,
        "Solver settings": card.solver,
        "Hashes of the inputs": provenance.inputs,
    }
    for title, settings in settings_by_title.items():
        yield Section(title, [Table((), list(flatten_settings(settings).items()))], in_terminal=False)
