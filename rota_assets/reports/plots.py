"""Compute histograms, and render bar charts as SVG."""

import math

import leather
import polars as pl

from .document import Plot

_TARGET_BIN_COUNT = 8

leather.theme.background_color = "#fff"
leather.theme.label_color = leather.theme.title_color = "#333"
leather.theme.title_font_family = leather.theme.tick_font_family = "sans-serif"
leather.theme.tick_font_size, leather.theme.title_font_size, leather.theme.tick_font_char_width = 12, 14, 7
leather.theme.margin = 0.03


def render_svg(plot: Plot) -> str:
    """Render `plot`, which must have at least one bar, as an SVG element."""
    chart, max_count = leather.Chart(plot.title), max(plot.counts.values())
    chart.add_bars([(count, f"{label}: {count:,}") for label, count in plot.counts.items()], fill_color="#3b6ea5")
    chart.add_x_scale(0, max_count * 1.1)
    chart.add_x_axis([0, max_count], lambda value, *_: f"{value:,}")
    return str(chart.to_svg(width=440, height=80 + 24 * len(plot.counts)))


def compute_histogram(values: pl.Series, unit: str = "", scale: float = 1) -> dict[str, int]:
    """Count the non-null `values`, multiplied by `scale`, in about eight bins whose labels end with `unit`.

    The bin width is 1, 2 or 5 times a power of ten. Empty bins between the minimum and the maximum are included.
    """
    values = (values.drop_nulls() * scale).sort()
    if values.is_empty() or values[0] == values[-1]:
        return {f"{value:.3g}{unit}": values.len() for value in values[:1]}
    min_width = (values[-1] - values[0]) / _TARGET_BIN_COUNT
    magnitude = 10.0 ** math.floor(math.log10(min_width))
    width = next(factor * magnitude for factor in (1, 2, 5, 10) if factor * magnitude >= min_width)
    counts = dict((values / width + 1e-9).floor().cast(pl.Int64).value_counts().iter_rows())
    return {
        f"{index * width:.6g} to {(index + 1) * width:.6g}{unit}": counts.get(index, 0)
        for index in range(min(counts), max(counts) + 1)
    }
