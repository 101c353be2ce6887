"""Our solver on INRC-II instances, compared with the textbook model on CP-SAT and on HiGHS, one core each.

    python -m benchmarks.inrc2 DIRECTORY

DIRECTORY holds costs.csv, and a directory for each instance with scenario.txt, history.txt and weekN.txt. Each finished
run is appended to the results file and is not repeated, so name a new file after changing the solver.
"""

import sys
from collections.abc import Sequence

from .instance_suite import build_parser, read_best_known, run_suite


def run_benchmark(arguments: Sequence[str] | None = None) -> int:
    """Run the command line `arguments`. Returns 1 if a solver's bound exceeds a best known cost, and otherwise 0."""
    parser = build_parser("inrc2", __doc__, default_effort=10.0)
    parser.add_argument("--instances", nargs="+", metavar="NAME", help="default: all")
    options = parser.parse_args(arguments)
    best_known = read_best_known(options.directory / "costs.csv")
    return run_suite(options, {instance: best_known[instance] for instance in options.instances or best_known}, "")


if __name__ == "__main__":
    sys.exit(run_benchmark())
