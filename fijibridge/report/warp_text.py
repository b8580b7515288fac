"""A warping result as text."""

from collections.abc import Mapping

from fijibridge.report.text import Part, Table, format_parts, provenance_table
from fijibridge.warping.result import WarpingResult


def format_warp(result: WarpingResult, beside: Mapping[str, float], per_slice: bool = False) -> str:
    return format_parts(warp_parts(result, beside, per_slice))


def warp_parts(result: WarpingResult, beside: Mapping[str, float], per_slice: bool = False) -> list[Part]:
    """The error with the scores `beside` it, the counts, and how the inputs were read."""
    scores = {"warping_error": result.error, "pixels_left": result.pixels, **beside}
    pixels = result.pixel_counts
    parts: list[Part] = [
        provenance_table(result.provenance),
        Table([(_words(name), value) for name, value in scores.items()]),
        Table(
            [(_words(name), count, pixels[name]) for name, count in result.counts.items()], ("type", "errors", "pixels")
        ),
    ]
    if any((damage := result.separation).values()):
        parts.append(
            f"The boundaries drawn between touching labels erased {damage['vanished']} very thin objects "
            f"and split {damage['split']}."
        )
    if per_slice:
        rows = result.per_slice
        parts.append(Table([list(row.values()) for row in rows], [_words(name) for name in rows[0]]))
    return parts


def _words(name: str) -> str:
    return name.replace("_", " ")
