"""Affine alignment and piecewise affine warps. Points are (x, y), with (0, 0) the centre of the top-left pixel."""

import numpy as np

from fijibridge.core.errors import InputError
from fijibridge.core.kernels import device, kernel
from fijibridge.core.threads import parallel_map

_ON_EDGE = 1e-9  # a pixel this near a triangle's edge is inside it, so that rounding leaves no cracks


def as_stored(values: np.ndarray, dtype: np.dtype) -> np.ndarray:
    """Resampled `values` in an image's own type: rounded and clipped if that holds whole numbers."""
    if dtype.kind != "f":
        values = np.rint(values).clip(np.iinfo(dtype).min, np.iinfo(dtype).max)
    return values.astype(dtype, copy=False)


def resample(image: np.ndarray, x: np.ndarray, y: np.ndarray, order: int = 1) -> np.ndarray:
    """The image's values at (x, y), by splines of this order, with its edge pixels repeated."""
    from scipy.ndimage import map_coordinates

    return map_coordinates(image, [y, x], np.result_type(image, np.float32), order, mode="nearest")


def align(images: np.ndarray, landmarks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each image and its landmarks, moved by the affine map that brings those nearest to the mean landmarks."""
    mean = landmarks.mean(axis=0)
    rows, columns = np.ogrid[: images.shape[1], : images.shape[2]]

    def aligned(index: int) -> tuple[np.ndarray, np.ndarray]:
        points = landmarks[index] - landmarks[index].mean(axis=0)
        matrix = np.linalg.lstsq(points, mean - mean.mean(axis=0))[0]
        if np.linalg.matrix_rank(matrix, rtol=1e-6) < 2:
            raise InputError(f"The landmarks of image {index + 1}, or the mean ones, lie on one line; spread them out.")
        inverse = np.linalg.inv(matrix)
        shift = landmarks[index].mean(axis=0) - mean.mean(axis=0) @ inverse
        x, y = (columns * inverse[0, axis] + rows * inverse[1, axis] + shift[axis] for axis in (0, 1))
        return as_stored(resample(images[index], x, y), images.dtype), points @ matrix + mean.mean(axis=0)

    moved, points = zip(*parallel_map(aligned, range(len(images))), strict=True)
    return np.stack(moved), np.stack(points)


def grid(shape: tuple[int, ...], side: int) -> tuple[np.ndarray, np.ndarray]:
    """A grid of `side` x `side` points over an image: those inside it, and those on its frame."""
    points = np.stack(np.meshgrid(np.linspace(0, shape[1] - 1, side), np.linspace(0, shape[0] - 1, side)), axis=-1)
    inside = np.pad(np.ones((side - 2, side - 2), bool), 1)
    return points[inside], points[~inside]


def triangulate(points: np.ndarray) -> np.ndarray:
    """The corners of the Delaunay triangles, as indices."""
    from scipy.spatial import Delaunay

    return Delaunay(points).simplices.astype(np.intp)


def hull(points: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """The pixels whose centres are in the convex hull of the points."""
    from scipy.spatial import ConvexHull

    rows, columns = np.ogrid[: shape[0], : shape[1]]
    inside = np.ones(shape, bool)
    for along_x, along_y, offset in ConvexHull(points).equations:
        inside &= along_x * columns + along_y * rows + offset <= _ON_EDGE
    return inside


@device
def _bilinear(image: np.ndarray, x: float, y: float) -> float:
    height, width = image.shape
    x, y = min(max(x, 0.0), width - 1.0), min(max(y, 0.0), height - 1.0)
    left, top = min(int(x), width - 2), min(int(y), height - 2)
    column, row, one = np.uintp(left), np.uintp(top), np.uintp(1)  # unsigned, so Numba does not test for negatives
    upper = image[row, column] + (x - left) * (image[row, column + one] - image[row, column])
    lower = image[row + one, column] + (x - left) * (image[row + one, column + one] - image[row + one, column])
    return upper + (y - top) * (lower - upper)


@device
def _narrowed(first: float, last: float, slope: float, at_zero: float) -> tuple[float, float]:
    """The part of a span of x where ``slope * x + at_zero`` is not negative."""
    at_zero += _ON_EDGE
    if slope > 0:
        return max(first, -at_zero / slope), last
    if slope < 0:
        return first, min(last, -at_zero / slope)
    return first, last if at_zero >= 0 else -1.0


@kernel
def warp(image: np.ndarray, source: np.ndarray, target: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    """The image with its `source` points carried to `target`. Where the mesh folds, the last triangle wins."""
    height, width = image.shape
    result = image.copy()
    for a, b, c in triangles:
        x0, y0 = target[a, 0], target[a, 1]
        bx, by, cx, cy = target[b, 0] - x0, target[b, 1] - y0, target[c, 0] - x0, target[c, 1] - y0
        area = bx * cy - by * cx
        if abs(area) < _ON_EDGE:
            continue
        from_bx, from_by = source[b, 0] - source[a, 0], source[b, 1] - source[a, 1]
        from_cx, from_cy = source[c, 0] - source[a, 0], source[c, 1] - source[a, 1]
        # Along a row, the weights of corners b and c are linear in x.
        slope_b, slope_c = cy / area, -by / area
        step_x, step_y = slope_b * from_bx + slope_c * from_cx, slope_b * from_by + slope_c * from_cy
        top, bottom = max(y0 + min(0.0, by, cy), 0.0), min(y0 + max(0.0, by, cy), height - 1.0)
        for y in range(int(top), int(bottom + _ON_EDGE) + 1):
            weight_b, weight_c = -(y - y0) * cx / area - x0 * slope_b, (y - y0) * bx / area - x0 * slope_c
            first, last = _narrowed(0.0, width - 1.0, slope_b, weight_b)
            first, last = _narrowed(first, last, slope_c, weight_c)
            first, last = _narrowed(first, last, -slope_b - slope_c, 1 - weight_b - weight_c)
            if first > last:
                continue
            from_x = source[a, 0] + weight_b * from_bx + weight_c * from_cx
            from_y = source[a, 1] + weight_b * from_by + weight_c * from_cy
            for x in range(int(np.ceil(first)), int(last) + 1):
                result[y, x] = _bilinear(image, from_x + x * step_x, from_y + x * step_y)
    return result
