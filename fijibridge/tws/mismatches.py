"""The pixels that a warp leaves, as TWS lists, types and counts them."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from fijibridge.core.errors import InputError
from fijibridge.topology.grid import MARGIN, grid_of
from fijibridge.tws.results import ArrayList, Mismatch
from fijibridge.tws.stored import Stored
from fijibridge.warping.patch import PatchWarp
from fijibridge.warping.ranking import rank_candidates
from fijibridge.warping.tws_types import tws_types


def list_mismatches(warp: PatchWarp, scores: np.ndarray, threshold: float) -> ArrayList[Mismatch]:
    """In the order of the descent."""
    y, x = warp.grid.coordinates(rank_candidates(warp.grid, warp.left_words, scores, threshold, None)[0])
    keys = abs(scores[y, x].astype(np.float64) - threshold).astype(np.float32)
    return ArrayList(map(Mismatch._make, np.column_stack([x, y, keys]).tolist()))


def count_types(warp: PatchWarp, flags: int, clustered: bool) -> int:
    """The errors, or the pixels, whose type is among `flags`."""
    return int(np.count_nonzero((warp.groups.flags if clustered else warp.flags) & flags))


def type_image(shape: tuple[int, ...], pixels: tuple[np.ndarray, ...], types: Any, flags: int) -> np.ndarray:
    image = np.zeros(shape, np.uint8)
    image[pixels] = np.asarray(types, np.int64) & flags
    return image


def single_slice(image: Any, name: str) -> np.ndarray:
    """Where a 2D image is above 0."""
    stored = Stored(image, name)
    if stored.shape[0] > 1:
        raise InputError(f"This method takes one slice, but {stored.name} has {stored.shape[0]}.")
    return stored.positive(0).values


def pixels_of(mismatches: Iterable[Any] | None, shape: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    """The rows and the columns of points that have `x` and `y`."""
    if mismatches is None:
        raise InputError("These results list no mismatches; take them from simplePointWarp2d or simplePointWarp2dMT.")
    points = np.array([(point.y, point.x) for point in mismatches], np.int64).reshape(-1, 2)
    if ((points < 0) | (points >= shape)).any():
        raise InputError("A mismatch lies outside the warped image; pass the two from the same results.")
    return points[:, 0], points[:, 1]


def classify(warped: np.ndarray, pixels: tuple[np.ndarray, np.ndarray], radius: int | None) -> np.ndarray:
    """The flag of each pixel of a bool image."""
    grid = grid_of(warped.shape)
    positions, places = np.unique((pixels[0] + 1) * grid.strides[0] + pixels[1] + MARGIN, return_inverse=True)
    if not positions.size:
        return np.empty(0, np.uint16)
    inside = grid.pack(np.ones(grid.shape, bool))
    return tws_types(grid, grid.pack(warped), positions.astype(np.uint32), inside, radius)[places]
