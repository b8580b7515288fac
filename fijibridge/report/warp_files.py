"""A warping result as files for ImageJ and for spreadsheets."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import count, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fijibridge.core.atomic import Writer
from fijibridge.core.tables import write_csv
from fijibridge.warping.patch import PatchWarp
from fijibridge.warping.result import SliceImages, WarpingResult
from fijibridge.warping.rows import ErrorRow, member_coordinates
from fijibridge.warping.types import COLOURS, FLAGS

# ImageJ gives each value a colour of its own only in 8 bits, so the three flags above 128 follow it.
SAVED_FLAGS = {name: flag if flag <= 128 else 120 + flag.bit_length() for name, flag in FLAGS.items()}


class ErrorShape(NamedTuple):
    """An error's pixels on the slice of its row."""

    name: str
    row: ErrorRow
    ys: list[int]
    xs: list[int]


def warp_writers(result: WarpingResult) -> dict[str, Writer]:
    """The files of ``fijibridge warp --out``, for `core.atomic.write_files`."""
    return {
        "warped.tif": partial(_write_slices, result, lambda images: images.warped * np.uint8(255), None),
        "types.tif": partial(_write_slices, result, lambda images: eight_bit_types(images.types), type_lut()),
        "errors.csv": partial(_write_rows, result),
        "RoiSet.zip": partial(_write_rois, result),
        "overlay.png": partial(_write_overlay, result),
    }


def eight_bit_types(types: np.ndarray) -> np.ndarray:
    saved = np.zeros(max(FLAGS.values()) + 1, np.uint8)
    saved[list(FLAGS.values())] = list(SAVED_FLAGS.values())
    return saved[types]


def type_lut() -> np.ndarray:
    """256 x 3 colours for `eight_bit_types`."""
    lut = np.zeros((256, 3), np.uint8)
    for name, value in SAVED_FLAGS.items():
        lut[value] = list(bytes.fromhex(COLOURS[name][1:]))
    return lut


def error_shapes(result: WarpingResult) -> Iterator[ErrorShape]:
    """One shape for each of ``result.errors``, named by its number there, from 1, and its type."""

    def pixels_of(warp: PatchWarp) -> list[tuple[ErrorRow, list[int], list[int]]]:
        places, shapes = member_coordinates(warp), []
        for row, (start, end) in zip(result.rows_of(warp), pairwise(warp.groups.starts.tolist()), strict=True):
            pixels = places[:, start:end]
            ys, xs = (pixels if row.first_slice == row.last_slice else pixels[:, pixels[0] == row.slice])[1:].tolist()
            shapes.append((row, ys, xs))
        return shapes

    numbers = count(1)
    for shapes in result.each_warp(pixels_of):
        for row, ys, xs in shapes:
            yield ErrorShape(f"{next(numbers):04d}-{row.type}", row, ys, xs)


def _write_slices(
    result: WarpingResult, plane: Callable[[SliceImages], np.ndarray], lut: np.ndarray | None, path: Path
) -> None:
    from fijibridge.images.saving import write_tiff

    layout = result.layout
    planes = (plane(result.slice_images(index)) for index in range(layout.shape[0]))
    write_tiff(path, planes, layout.input_shape, layout.axes, layout.calibration, lut)


def _write_rows(result: WarpingResult, path: Path) -> None:
    rows = (row for rows in result.each_warp(result.rows_of) for row in rows)
    cells = (
        row._asdict() | {"number": number, "labels": " | ".join(map(str, row.labels))}
        for number, row in enumerate(rows, 1)
    )
    write_csv(path, cells, ["number", *ErrorRow._fields])


def _write_rois(result: WarpingResult, path: Path) -> None:
    from roifile import roiwrite

    from fijibridge.images.roi_outlines import pixel_roi

    is_stack = result.layout.shape[0] > 1
    rois = (
        pixel_roi(ys, xs, name, COLOURS[row.type], (row.slice + 1) * is_stack)
        for name, row, ys, xs in error_shapes(result)
    )
    roiwrite(path, rois, mode="w")


def _write_overlay(result: WarpingResult, path: Path) -> None:
    from fijibridge.report.overlay import overlay_figure

    overlay_figure(result).savefig(path)
