"""Score an episode against a task and its reference. The verifier shares only the data types with the solver.

Each of the seven checks has a module of its name, and `scoring` combines them.
"""

# Increase this whenever the score of any episode changes.
VERIFIER_VERSION = "1"
