"""The pixels of one ImageJ area ROI, as ImageJ itself fills it."""

from collections.abc import Iterator

import numpy as np
from roifile import ROI_OPTIONS, ROI_TYPE, ImagejRoi

Box = tuple[slice, slice]

_MOVE_TO, _CLOSE = 0, 4  # between them, a java.awt.geom segment's code is its number of points
_FLATNESS = 0.01  # ImageJ replaces a curve by lines that stay this close to it
_ARC_HANDLE = 4 / 3 * (np.sqrt(2) - 1)  # of the cubic that stands for a quarter circle
_SPLINE_OVERLAP = 7


def roi_mask(roi: ImagejRoi, shape: tuple[int, ...]) -> tuple[Box, np.ndarray]:
    """The ROI's box within an image of `shape`, and the pixels of that box whose centres it encloses."""
    if roi.composite:
        return _filled(list(_path_outlines(np.asarray(roi.multi_coordinates))), shape)
    if roi.roitype not in (ROI_TYPE.OVAL, ROI_TYPE.RECT):
        vertices = np.asarray(roi.coordinates(), float)
        fitted = roi.options & ROI_OPTIONS.SPLINE_FIT and len(vertices) > 2
        return _filled([_spline(vertices) if fitted else vertices], shape)
    left, top, width, height = roi.left, roi.top, roi.right - roi.left, roi.bottom - roi.top
    if roi.subpixelrect:
        left, top, width, height = int(roi.xd), int(roi.yd), int(np.ceil(roi.widthd)), int(np.ceil(roi.heightd))
    if roi.roitype == ROI_TYPE.RECT and roi.rounded_rect_arc_size > 0:
        return _filled([_rounded(width, height, roi.rounded_rect_arc_size) + np.array([left, top])], shape)
    rows, columns = _box((left, top), (left + width, top + height), shape)
    y = np.arange(rows.start, rows.stop)[:, None] - top - (height - 1) / 2
    x = np.arange(columns.start, columns.stop) - left - (width - 1) / 2
    if roi.roitype == ROI_TYPE.RECT:
        return (rows, columns), np.ones((y.size, x.size), bool)
    return (rows, columns), x**2 / (width / 2) ** 2 + y**2 / (height / 2) ** 2 <= 1


def _box(low: tuple[int, int] | np.ndarray, high: tuple[int, int] | np.ndarray, shape: tuple[int, ...]) -> Box:
    (left, top), (right, bottom) = np.clip([low, np.maximum(low, high)], 0, shape[::-1]).astype(int).tolist()
    return slice(top, bottom), slice(left, right)


def _filled(outlines: list[np.ndarray], shape: tuple[int, ...]) -> tuple[Box, np.ndarray]:
    """The even-odd rule: each edge that crosses a row turns over everything to its right."""
    starts = np.concatenate(outlines)
    ends = np.concatenate([np.roll(outline, -1, axis=0) for outline in outlines])
    if not np.isfinite(starts).all():
        raise ValueError("a ROI has coordinates that are not numbers")
    rows, columns = _box(np.floor(starts.min(axis=0)), np.ceil(starts.max(axis=0)), shape)
    (x0, y0), (x1, y1) = starts.T, ends.T
    first, stop = np.clip(np.floor(np.sort([y0, y1], axis=0) + 0.5), rows.start, rows.stop).astype(int)
    crossed = stop - first
    edge = np.repeat(np.arange(crossed.size), crossed)
    row = first[edge] + np.arange(edge.size) - (np.cumsum(crossed) - crossed)[edge]
    crossing = x0[edge] + (row + 0.5 - y0[edge]) * (x1 - x0)[edge] / (y1 - y0)[edge]
    # A centre that lies on an edge belongs to the left.
    column = np.clip(np.floor(crossing + 0.5 + 1e-8), columns.start, columns.stop).astype(int)
    turns = np.zeros((rows.stop - rows.start, columns.stop - columns.start + 1), bool)
    np.logical_xor.at(turns, (row - rows.start, column - columns.start), True)
    return (rows, columns), np.logical_xor.accumulate(turns, axis=1)[:, :-1]


def _path_outlines(path: np.ndarray) -> Iterator[np.ndarray]:
    """The parts of a composite ROI. roifile's own reader refuses curves."""
    numbers, at = path.tolist(), 0
    points: list[list[float]] = []
    while at < len(numbers):
        code = int(numbers[at])
        if not _MOVE_TO <= code <= _CLOSE:
            raise ValueError("a composite ROI has an unknown segment")
        count = 0 if code == _CLOSE else max(code, 1)
        given = [numbers[place : place + 2] for place in range(at + 1, at + 1 + 2 * count, 2)]
        at += 1 + 2 * count
        if code == _MOVE_TO and points:
            yield np.array(points)
            points = []
        points += given if count < 2 else _flattened(np.array([points[-1], *given]))
    yield np.array(points)


def _flattened(controls: np.ndarray, depth: int = 10) -> list[list[float]]:
    """The ends of the lines that stand for a Bézier curve, found by halving it until it is flat."""
    chord, offsets = controls[-1] - controls[0], controls[1:-1] - controls[0]
    along = np.clip(offsets @ chord / ((chord @ chord) or 1), 0, 1)
    if not depth or not ((offsets - along[:, None] * chord) ** 2).sum(axis=1).max() >= _FLATNESS**2:
        return [controls[-1].tolist()]
    levels = [controls]
    while len(levels[-1]) > 1:
        levels.append((levels[-1][:-1] + levels[-1][1:]) / 2)
    halves = [level[0] for level in levels], [level[-1] for level in reversed(levels)]
    return [point for half in halves for point in _flattened(np.array(half), depth - 1)]


def _rounded(width: int, height: int, diameter: int) -> np.ndarray:
    size = np.array([width, height])
    arc = np.array([[0, 1], [0, 1 - _ARC_HANDLE], [1 - _ARC_HANDLE, 0], [1, 0]]) * np.minimum(size, diameter) / 2
    corner = np.array([arc[0], *_flattened(arc)])
    top = np.concatenate([corner, (corner * (-1, 1) + (width, 0))[::-1]])
    return np.concatenate([top, size - top])


def _spline(vertices: np.ndarray) -> np.ndarray:
    """Fit Spline: a file keeps only the handles. The curve runs through them, spaced by the root of their distance."""
    from scipy.interpolate import CubicSpline

    count = len(vertices)
    sides = np.hypot(*(np.roll(vertices, -1, axis=0) - vertices).T)
    steps, overlap = np.maximum(np.sqrt(sides), 0.001), min(_SPLINE_OVERLAP, count)
    around = np.arange(-overlap, count + overlap + 1) % count
    knots = np.concatenate([[0], np.cumsum(steps[around[:-1]])])
    curve = CubicSpline(knots - knots[overlap], vertices[around], bc_type="natural")
    return curve(np.linspace(0, steps.sum(), int(np.clip(sides.sum() / 2, 100, 2**20))))
