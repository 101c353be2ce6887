"""Our solver on the Curtois and Qu benchmark, compared with the textbook model on CP-SAT and on HiGHS, one core each.

    python -m benchmarks.nrp DIRECTORY

DIRECTORY holds InstanceN.txt and best_known.csv. Each finished run is appended to the results file and is not repeated,
so name a new file after changing the solver.
"""

import sys
from collections.abc import Sequence

from .instance_suite import build_parser, read_best_known, run_suite


def run_benchmark(arguments: Sequence[str] | None = None) -> int:
    """Run the command line `arguments`. Returns 1 if a solver's bound exceeds a best known cost, and otherwise 0."""
    parser = build_parser("nrp", __doc__, default_effort=40.0)
    parser.add_argument("--instances", type=int, nargs="+", metavar="N", help="default: all")
    options = parser.parse_args(arguments)
    best_known = read_best_known(options.directory / "best_known.csv")
    instances = [f"Instance{number}" for number in options.instances] if options.instances else list(best_known)
    return run_suite(options, {instance: best_known[instance] for instance in instances}, ".txt")


if __name__ == "__main__":
    sys.exit(run_benchmark())
