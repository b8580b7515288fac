"""Telling labels from an integer probability map, by how equal values lie."""

from collections.abc import Iterator
from itertools import islice
from typing import Literal

import numpy as np

from fijibridge.images.survey import Survey
from fijibridge.topology.labelling import label

_TILE = 512
_SAMPLE_PIXELS = 2**20
_SMALL_IMAGE = 1024
_MOST_NESTED_CLASSES = 7


def judge(survey: Survey, full_scale: int) -> Literal["labels", "probability"] | None:
    """What an image of three or more whole values within 16 bits looks like; None where it is unclear."""
    values = whole = flat = between = np.intp(0)
    borders = np.zeros(2, np.intp)
    pieces = pixels = 0
    present = np.zeros(int(survey.high) - int(min(survey.low, 0)) + 1, bool)
    for tile in islice(_varied_tiles(survey), 256):
        ids = (tile.astype(np.int32) - int(min(survey.low, 0))).astype(np.uint16)
        sizes, largest, count = _piece_sizes(np.where(tile == 0, 0, ids).astype(np.uint16))
        present[: sizes.size] |= sizes > 0
        values += np.count_nonzero(sizes)
        whole += np.count_nonzero((sizes > 0) & (10 * largest >= 9 * sizes))
        inner = (tile > survey.low) & (tile < survey.high)
        flat += np.count_nonzero(inner & _flat(tile))
        between += np.count_nonzero(inner)
        borders += _graded_borders(tile[::4]) + _graded_borders(tile.T[::4])
        pieces += count
        pixels += tile.size
        if pixels >= _SAMPLE_PIXELS:
            break

    dense = 2 * np.count_nonzero(present) >= survey.high
    if np.prod(survey.planes.shape) < _SMALL_IMAGE and not dense:
        return None
    bright = 2 * survey.high >= full_scale
    # In noise of many levels most values occur once, and so are whole by accident.
    speckled = 2 * pieces > pixels >= _SMALL_IMAGE and whole < values
    # So are the level rings of one smooth bump, as in the dark probability map of a nearly empty field.
    graded = 10 * borders[0] > 9 * borders[1] and np.count_nonzero(present) > _MOST_NESTED_CLASSES
    grey = speckled or (graded and pixels >= _SMALL_IMAGE)
    if (2 * whole > values or not values) and not grey and (not bright or 3 * flat >= between > 0):
        return "labels"
    several = np.count_nonzero(present) + (survey.low == 0) > 3
    if bright and survey.low >= 0 and several and 10 * flat < between and not (dense and pieces < 1.5 * values):
        return "probability"
    return None


def _varied_tiles(survey: Survey) -> Iterator[np.ndarray]:
    """Tiles from all over the stack, always in the same order, leaving out those of one value."""
    slices, rows, columns = survey.planes.shape
    random = np.random.default_rng(0)
    for index in random.permutation(slices):
        plane = survey.planes[int(index)]
        corners = [(top, left) for top in range(0, rows, _TILE) for left in range(0, columns, _TILE)]
        for top, left in random.permutation(corners):
            tile = plane[top : top + _TILE, left : left + _TILE]
            if survey.ignore is not None:
                tile = np.where(tile == survey.ignore, 0, tile)
            if tile.min() < tile.max():
                yield tile


def _piece_sizes(ids: np.ndarray) -> tuple[np.ndarray, np.ndarray, int]:
    """For each non-zero id its pixels and its largest 8-connected piece; and the number of pieces."""
    pieces, count = label(ids, full=True)
    piece_id = np.zeros(count + 1, np.intp)
    piece_id[pieces] = ids
    piece_size = np.bincount(pieces.ravel())
    piece_size[0] = 0
    sizes = np.bincount(piece_id, piece_size).astype(np.intp)
    largest = np.zeros_like(sizes)
    np.maximum.at(largest, piece_id, piece_size)
    return sizes, largest, count


def _graded_borders(lines: np.ndarray) -> np.ndarray:
    """Of the changes of value along `lines`: how many are by 1 or lie on a slope, and how many there are."""
    steps = np.diff(lines.astype(np.int32, order="C"))
    signs = np.sign(steps)
    graded, onward = steps == signs, signs[:, 1:] == signs[:, :-1]
    graded[:, 1:] |= onward
    graded[:, :-1] |= onward
    changes = steps != 0
    return np.array([np.count_nonzero(graded & changes), np.count_nonzero(changes)])


def _flat(tile: np.ndarray) -> np.ndarray:
    padded = np.pad(tile, 1, mode="edge")
    rows, columns = tile.shape
    return np.logical_and.reduce([padded[y : y + rows, x : x + columns] == tile for y in range(3) for x in range(3)])
