"""Histogram bins and terminal line wrapping."""

import polars as pl
import pytest

from rota_assets.reports.document import Table
from rota_assets.reports.plots import compute_histogram
from rota_assets.reports.terminal import render_block

PIN = f"ward-repair-small@1+sha256:{'a' * 64}"


def test_histogram_has_round_edges():
    assert compute_histogram(pl.Series([0.01, 0.03, 0.031, 0.07, None]), "%", 100) == {
        f"{low} to {low + 1}%": {1: 1, 3: 2, 7: 1}.get(low, 0) for low in range(1, 8)
    }


@pytest.mark.parametrize("block", [f"see {PIN}", Table((), [("pin", f"see {PIN}")]), Table((), [(PIN, "note")])])
def test_pin_is_never_split(monkeypatch, block):
    monkeypatch.setenv("COLUMNS", "40")
    assert PIN in "\n".join(render_block(block))
