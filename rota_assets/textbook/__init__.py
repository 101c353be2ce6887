"""The textbook model on HiGHS: the second solver, and the benchmarks' peer.

It imports only `world` and `core`, so an error in the solver's rows shows as a disagreement between the two models.
"""
