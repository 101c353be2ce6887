"""Staff-rota tasks for AI agents, frozen as immutable versions. `load` opens one by its pin."""

from importlib import import_module

TYPE_CHECKING = False  # importing `typing` would delay the command's SIGINT handler
if TYPE_CHECKING:
    from .core.errors import InputError, RotaError
    from .environment import Environment, load
    from .store.errors import DamagedVersionError, WithdrawnError
    from .verifier.conformance import DriftError
    from .world.episode import Episode
    from .world.score import Check, Score

__all__ = [
    "Check",
    "DamagedVersionError",
    "DriftError",
    "Environment",
    "Episode",
    "InputError",
    "RotaError",
    "Score",
    "WithdrawnError",
    "load",
]

_HOMES = {
    "Check": ".world.score",
    "DamagedVersionError": ".store.errors",
    "DriftError": ".verifier.conformance",
    "Environment": ".environment",
    "Episode": ".world.episode",
    "InputError": ".core.errors",
    "RotaError": ".core.errors",
    "Score": ".world.score",
    "WithdrawnError": ".store.errors",
    "load": ".environment",
}


def __getattr__(name: str) -> object:
    # On first use, so that importing one part of the package, or a broken edit to it, leaves the others alone.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)
