"""Describes the contents of a matplotlib figure as lines of text, for snapshot comparison.

Labels are enclosed in «guillemets», so a line without guillemets is the same in both languages.
In the stored format, "panel" is an `Axes`, and "marks" is a `Collection`.
"""

import hashlib
from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib import axes, axis, collections, image, legend, lines, patches, spines, table, text
from matplotlib.colors import to_hex, to_rgba_array

MAX_LISTED_NUMBERS = 12  # Longer data is summarised by its first and last points and a digest.
# Values round up from this fraction instead of 0.5. Data often falls exactly on 0.5, where two
# CPUs could round it differently. Any fraction that is improbable in data would work.
ROUNDING_THRESHOLD = 0.6817
ZERO_TOLERANCE = 1e-12  # A smaller magnitude is floating-point error, and is rounded to zero.


def describe_artist(artist: Any) -> Iterator[str]:
    if not artist.get_visible():
        return
    match artist:
        case spines.Spine():
            pass
        case axis.XAxis() | axis.YAxis():
            yield from _describe_axis(artist)
        case legend.Legend():
            yield _describe_legend(artist)
        case table.Cell():
            yield f"cell {_format_label(artist.get_text())}"
        case text.Text():
            yield from _describe_text(artist)
        case lines.Line2D():
            colour = _format_colour(artist.get_color())
            style = f"{colour} {artist.get_linestyle()} {artist.get_marker()}"
            yield f"line {style.removesuffix(' None')} {_format_data(artist.get_path().vertices)}"
        case patches.Rectangle():
            corners = artist.get_bbox().get_points()
            yield f"bar {_format_colour(artist.get_facecolor())} {_format_data(corners)}"
        case patches.Patch():
            vertices = artist.get_patch_transform().transform(artist.get_path().vertices)
            yield f"shape {_format_colour(artist.get_facecolor())} {_format_data(vertices)}"
        case collections.Collection():
            yield _describe_collection(artist)
        case image.AxesImage() | image.FigureImage() | image.BboxImage():
            pixels, colour_limits = (
                _format_data(artist.get_array()),
                _format_data(artist.get_clim()),
            )
            yield f"image {pixels}, scale {colour_limits}"
        case _:
            yield from _describe_children(artist)


def _describe_children(artist: Any) -> Iterator[str]:
    if isinstance(artist, axes.Axes):
        yield "panel"
    background = getattr(artist, "patch", None)
    for child in artist.get_children():
        if child is not background:
            yield from describe_artist(child)


def _describe_axis(artist: axis.XAxis | axis.YAxis) -> Iterator[str]:
    name = f"{artist.axis_name} axis"
    limits = artist.get_view_interval()
    yield f"{name}, {artist.get_scale()}, from {' to '.join(_format_numbers(limits))}"
    ticks = [
        f"{_format_label(label)}@{_format_data(position)}"
        for position, label in zip(artist.get_ticklocs(), artist.get_ticklabels(), strict=False)
        if min(limits) <= position <= max(limits)
    ]
    if ticks:
        yield f"{name} ticks {' '.join(ticks)}"
    if artist.label.get_text():
        yield f"{name} label {_format_label(artist.label)}"


def _describe_legend(artist: legend.Legend) -> str:
    entries = []
    for handle, label in zip(artist.legend_handles, artist.get_texts(), strict=False):
        shape_and_colour = next(describe_artist(handle), "").split()[:2]
        entries.append(f"{' '.join(shape_and_colour)} {_format_label(label)}")
    return f"legend {_format_label(artist.get_title())} {' '.join(entries)}"


def _describe_text(artist: Any) -> Iterator[str]:
    """Yield the text, with its position unless the layout engine computes that position."""
    parent_axes = artist.axes
    if not artist.get_text():
        return
    if parent_axes and artist in parent_axes.texts:
        x, y = getattr(artist, "xy", artist.get_position())  # An annotation points at `xy`.
        position = parent_axes.convert_xunits(x), parent_axes.convert_yunits(y)
        yield f"text {_format_label(artist)} at {_format_data(position)}"
    else:
        yield f"title {_format_label(artist)}"


def _describe_collection(artist: Any) -> str:
    outlines = [path.vertices for path in artist.get_paths()]
    points = np.concatenate([artist.get_offsets(), *outlines])
    sizes: Any = artist.get_sizes() if isinstance(artist, collections.PathCollection) else []
    colour = _format_colour(artist.get_facecolor())
    return f"marks {colour} {_format_data(points)} {_format_data(sizes)}".strip()


def _format_label(label: Any) -> str:
    return f"«{' '.join(label.get_text().split())}»"


def _format_colour(colours: Any) -> str:
    visible_colours = [to_hex(rgba) for rgba in to_rgba_array(colours) if rgba[3] > 0] or ["none"]
    return (
        visible_colours[0] if len(set(visible_colours)) == 1 else _compute_digest(visible_colours)
    )


def _format_data(points: Any) -> str:
    numbers = _format_numbers(points)
    if len(numbers) <= MAX_LISTED_NUMBERS:
        return " ".join(numbers)
    first_point, last_point = " ".join(numbers[:2]), " ".join(numbers[-2:])
    digest = _compute_digest(numbers)
    return f"{len(points)} points, from {first_point} to {last_point}, digest {digest}"


def _format_numbers(values: Any) -> list[str]:
    """Round to four decimals, or to two significant digits if that is more precise."""
    points = np.ravel(values).astype(float)
    magnitudes = np.where(abs(points) > ZERO_TOLERANCE, abs(points), 1)
    decimals = np.maximum(4, 1 - np.floor(np.log10(magnitudes)))
    scale = 10**decimals
    rounded = np.floor(points * scale + (1 - ROUNDING_THRESHOLD)) / scale
    return [f"{point:.10g}" for point in rounded.tolist()]


def _compute_digest(parts: list[str]) -> str:
    return hashlib.sha256(" ".join(parts).encode()).hexdigest()[:6]
