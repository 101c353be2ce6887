"""Measure the difficulty of fresh tasks, as a build would select them: `python -m benchmarks.hardness`."""

import argparse
import secrets
import time
from collections import Counter
from collections.abc import Iterator
from itertools import count
from statistics import fmean, median
from typing import Any, NamedTuple

from rota_assets.families import Family, SeedMeasures
from rota_assets.families.registry import load_family
from rota_assets.interaction.prompt_builder import PromptBuilder
from rota_assets.interaction.sentences import WORDING
from rota_assets.interaction.single_turn import build_prompt
from rota_assets.interaction.wording import Wording
from rota_assets.pipeline.jobs.solve import solve_with_retry
from rota_assets.policies import POLICIES
from rota_assets.verifier.cost import check_cost
from rota_assets.verifier.inspection import Inspection, Inspector
from rota_assets.verifier.scoring import get_cost_method
from rota_assets.world.reference import Reference, Target
from rota_assets.world.score import Scoring

from .shortage_causes import RELAXATIONS, find_causes
from .solving import EFFORT
from .surface_features import evaluate_classifier, extract_features

_MIN_CLASS_SIZE = 10  # for the classifier


class SeedResult(NamedTuple):
    """One solved seed. `inspections` has the roster of each policy that passes the gates."""

    inspector: Inspector
    reference: Reference
    solve_seconds: float
    inspections: dict[str, Inspection]
    outcome: str

    @property
    def prompt(self) -> str:
        """The task's single-turn prompt."""
        return build_prompt(PromptBuilder(self.inspector, Scoring(), Wording(WORDING)))

    def score_policy(self, name: str) -> float:
        """Return the cost score of the policy `name` on the default scale, or 0 if it fails a gate."""
        if name not in self.inspections:
            return 0.0
        method = get_cost_method(self.inspector.task.kind, Scoring())
        return check_cost(self.inspections[name], Target.from_row(self.reference.to_row()), method).score or 0.0


def solve_seeds(family: Family[Any], table: dict[str, Any], task_count: int, salt: str) -> Iterator[SeedResult]:
    """Yield each seed of `family` with the knobs in `table` and `salt`, until `task_count` tasks are delivered."""
    knobs = family.parse_knobs(table)
    short_handed_count = int(task_count * (knobs.short_handed_share() or 0) + 0.5)
    quotas = {True: short_handed_count, False: task_count - short_handed_count}
    for seed in count():
        inspector = Inspector(task := family.generate_task(knobs, "test", seed, salt))
        start = time.process_time()
        reference, _ = solve_with_retry(task, EFFORT)
        solve_seconds = time.process_time() - start
        if reference.roster is None:
            yield SeedResult(inspector, reference, solve_seconds, {}, "unsolved")
            continue
        target = Target.from_row(reference.to_row())
        inspections = {
            name: inspection
            for name, run_policy in POLICIES.items()
            if isinstance(inspection := inspector.inspect_roster(run_policy(inspector)), Inspection)
            and not inspection.findings
            and inspection.measures.open <= target.reference.open
        }
        measures = SeedMeasures(
            level=task.level,
            reference=target.reference,
            direct_cost=target.direct_cost,
            baseline_cost=target.baseline_cost,
            policies={name: inspections[name].measures if name in inspections else None for name in POLICIES},
        )
        if (target.baseline_cost or 0) <= target.reference.cost:
            outcome = "no saving"
        elif not knobs.accepts_seed(measures):
            outcome = "wrong difficulty"
        elif not quotas[target.reference.open > 0]:
            outcome = "surplus"
        else:
            outcome = "delivered"
            quotas[target.reference.open > 0] -= 1
        yield SeedResult(inspector, reference, solve_seconds, inspections, outcome)
        if not any(quotas.values()):
            return


def summarize_seeds(seeds: list[SeedResult]) -> Iterator[str]:
    """Yield the lines about selection, the solver, the references and the policies for `seeds`."""
    tasks = [seed for seed in seeds if seed.outcome == "delivered"]
    yield f"{len(seeds)} seeds: {dict(Counter(seed.outcome for seed in seeds))}"
    statuses = [{each.status, each.baseline_status, each.direct_status} for _, each, *_ in seeds]
    seconds = [seed.solve_seconds for seed in seeds]
    proven_count = sum(each <= {"OPTIMAL", None} for each in statuses)
    yield f"proven: {proven_count} of {len(seeds)}; CPU s a solve: mean {fmean(seconds):.2f}, max {max(seconds):.1f}"
    for name in POLICIES:
        scores = [seed.score_policy(name) for seed in tasks]
        pass_count = sum(name in seed.inspections for seed in tasks)
        yield (
            f"{name}: passes the gates {pass_count / len(tasks):.0%}, optimal {scores.count(1) / len(tasks):.0%}, "
            f"mean for cost {fmean(scores):.2f} ({sum(scores) / max(1, pass_count):.2f} where it passes)"
        )


def summarize_repairs(tasks: list[SeedResult], *, with_causes: bool) -> Iterator[str]:
    """Yield the lines about the references and the shortages of the repairs `tasks`, and their causes if requested."""
    references = [seed.reference for seed in tasks]
    ratio = median((each.direct_cost or 0) / max(1, each.objective_value or 0) for each in references)
    changes = [each.changes or 0 for each in references]
    yield f"median D/R {ratio:.2f}; changes: median {median(changes):g}, {min(changes)} to {max(changes)}"
    yield f"references that book an agency: {fmean(map(_has_booking, tasks)):.0%}"
    short_handed = [seed.inspector.task for seed in tasks if seed.reference.open]
    if with_causes:
        counts = Counter(cause for task in short_handed for cause in find_causes(task) or ["none"])
        yield f"{len(short_handed)} shortages, removed by: { {name: counts[name] for name in (*RELAXATIONS, 'none')} }"
    if _MIN_CLASS_SIZE <= len(short_handed) <= len(tasks) - _MIN_CLASS_SIZE:
        features = [extract_features(seed.inspector, seed.prompt) for seed in tasks]
        auc, p_value = evaluate_classifier(features, [bool(each.open) for each in references])
        yield f"classifier of short-handed tasks: AUC {auc:.2f}, p = {p_value:.2f}"


def _has_booking(seed: SeedResult) -> bool:
    worker_ids = {name for shifts in (seed.reference.roster or {}).values() for ids in shifts.values() for name in ids}
    return not worker_ids.isdisjoint(seed.inspector.task.agencies)


def load_tokenizer(model_name: str) -> Any:
    """Return the compiled tokenizer of `model_name`, a model on Hugging Face."""
    from tokenizers import Tokenizer  # not a dependency of the project

    return Tokenizer.from_pretrained(model_name).compile()


def summarize_prompts(tasks: list[SeedResult], tokenizer: Any) -> str:
    """Return the line about the prompts of `tasks`: in tokens of `tokenizer`, or in characters if that is None."""
    lengths, unit = [len(seed.prompt) for seed in tasks], "characters"
    if tokenizer:
        lengths, unit = [len(tokenizer.encode(seed.prompt).ids) for seed in tasks], "tokens"
    return f"prompt {unit}: median {median(lengths):,.0f}, max {max(lengths):,}"


def main() -> None:
    """Print the figures for each requested level or preset."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--levels", type=int, nargs="*", default=range(1, 11), help="of roster-repair; default: all")
    parser.add_argument("--shop-presets", nargs="*", default=[], help="presets of weekly-rota to measure too")
    parser.add_argument("--tasks", type=int, default=20, help="the number of delivered tasks of each")
    parser.add_argument("--salt", default=secrets.token_hex(4), help="repeats a run; default: random")
    parser.add_argument("--causes", action="store_true", help="solve five relaxations of each short-handed task")
    parser.add_argument(
        "--tokenizer", type=load_tokenizer, help="a model on Hugging Face; needs `pip install tokenizers`"
    )
    arguments = parser.parse_args()
    suites: list[tuple[str, dict[str, Any]]] = [("roster-repair", {"level": level}) for level in arguments.levels]
    suites += [("weekly-rota", {"preset": preset}) for preset in arguments.shop_presets]
    for family_name, table in suites:
        seeds = list(solve_seeds(load_family(family_name), table, arguments.tasks, arguments.salt))
        tasks = [seed for seed in seeds if seed.outcome == "delivered"]
        lines = [*summarize_seeds(seeds), summarize_prompts(tasks, arguments.tokenizer)]
        if "level" in table:
            lines += summarize_repairs(tasks, with_causes=arguments.causes)
        print(f"{family_name} {table}, salt {arguments.salt}", *lines, sep="\n  ", flush=True)


if __name__ == "__main__":
    main()
