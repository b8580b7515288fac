"""ImageJ's ROI files as label images."""

import re
from pathlib import Path
from typing import Any

import numpy as np
from roifile import ROI_TYPE, ImagejRoi, roiread

from fijibridge.core.atomic import PathLike
from fijibridge.core.errors import InputError
from fijibridge.images.image import Image
from fijibridge.images.paged import reading

_AREAS = {ROI_TYPE.POLYGON, ROI_TYPE.RECT, ROI_TYPE.OVAL, ROI_TYPE.FREEHAND, ROI_TYPE.TRACED}
_SLICE_IN_NAME = re.compile(r"(\d{4,})-\d{4,}-\d{4,}")  # how the ROI Manager names a ROI on a stack


def read_rois(path: PathLike) -> list[ImagejRoi]:
    """The ROIs of a ``.roi`` file or a ``RoiSet.zip``."""
    with reading(str(path)):
        rois = roiread(Path(path))
    return rois if isinstance(rois, list) else [rois]


def draw_rois(path: PathLike, shape: tuple[int, ...]) -> Image:
    """Labels of the given shape: area ROI number n, counted from 1, gets the label n on its slice.

    A ROI with no slice is on every slice, as in ImageJ. Where ROIs overlap, the smaller one keeps the pixels.
    """
    rois = read_rois(path)
    labels = np.zeros((int(np.prod(shape[:-2])), *shape[-2:]), np.min_scalar_type(len(rois)))
    with reading(str(path)):
        areas = [
            (number, roi, *_pixels(roi, shape[-2:])) for number, roi in enumerate(rois, 1) if roi.roitype in _AREAS
        ]
    if not areas:
        raise InputError(f"{path} holds no area ROI; lines and points enclose nothing.")
    for number, roi, box, inside in sorted(areas, key=lambda area: -np.count_nonzero(area[3])):
        position = _position(roi, shape[:-2]) if len(labels) > 1 else 0
        if position > len(labels) or not inside.size:
            raise InputError(f"{path}: the ROI {roi.name!r} lies outside the image, which is {shape}.")
        labels[slice(position - 1, position) if position else slice(None), *box][:, inside] = number
    if len(labels) == 1 and len({_position(roi, ()) for _, roi, *_ in areas} - {0}) > 1:
        raise InputError(f"{path} has ROIs on several slices, but the image has one.")
    names = {number: roi.name or str(number) for number, roi, *_ in areas}
    return Image(labels.reshape(shape), "Q" * (len(shape) - 2) + "YX", name=str(path), label_names=names)


def _position(roi: ImagejRoi, stack_shape: tuple[int, ...]) -> int:
    """The ROI's slice, from 1; 0 for all."""
    if roi.z_position or roi.t_position:
        slices = stack_shape[-1] if sum(length > 1 for length in stack_shape) > 1 else 1
        return (max(roi.t_position, 1) - 1) * slices + max(roi.z_position, 1)
    named = _SLICE_IN_NAME.match(roi.name)
    return roi.position or (int(named[1]) if named else 0)


def _pixels(roi: ImagejRoi, shape: tuple[int, ...]) -> tuple[tuple[slice, slice], np.ndarray]:
    """The ROI's box within the image, and the pixels in it whose centres it encloses."""
    rows = slice(*np.clip([roi.top - 1, roi.bottom + 1], 0, shape[0]))
    columns = slice(*np.clip([roi.left - 1, roi.right + 1], 0, shape[1]))
    y, x = np.arange(rows.start, rows.stop)[:, None] + 0.5, np.arange(columns.start, columns.stop) + 0.5
    if roi.composite or roi.roitype not in (ROI_TYPE.OVAL, ROI_TYPE.RECT):
        return (rows, columns), _enclosed(roi.coordinates(multi=True), y, x)
    # An oval is a rectangle whose corners are rounded all the way.
    half_y, half_x = (roi.bottom - roi.top) / 2, (roi.right - roi.left) / 2
    arc = np.inf if roi.roitype == ROI_TYPE.OVAL else max(roi.rounded_rect_arc_size / 2, 1e-9)
    beyond = [
        np.maximum(abs(place - start - half) - half + min(arc, half), 0) / max(min(arc, half), 1e-9)
        for place, start, half in ((y, roi.top, half_y), (x, roi.left, half_x))
    ]
    return (rows, columns), beyond[0] ** 2 + beyond[1] ** 2 <= 1


def _enclosed(outlines: Any, y: np.ndarray, x: np.ndarray) -> np.ndarray:
    """The even-odd rule: each edge that crosses a row turns over everything to its right."""
    turns = np.zeros((y.size, x.size + 1), np.uint8)
    for outline in outlines:
        (x0, y0), (x1, y1) = outline.astype(float).T, np.roll(outline, -1, axis=0).astype(float).T
        row, edge = np.nonzero((y0 < y) != (y1 < y))
        crossing = x0[edge] + (y[row, 0] - y0[edge]) * (x1 - x0)[edge] / (y1 - y0)[edge]
        np.bitwise_xor.at(turns, (row, np.searchsorted(x, crossing, side="right")), 1)
    return np.bitwise_xor.accumulate(turns, axis=1)[:, :-1].astype(bool)
