"""The verifiers taskset `rota-taskset`. It is outside the package because verifiers finds only top-level modules."""

from rota_assets.adapters.verifiers import RotaHarness, RotaTaskset

__all__ = ["RotaHarness", "RotaTaskset"]
