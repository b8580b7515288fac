"""The shuffle distance: the mean over A's pixels of the least difference from B's pixels nearby.

Images are padded once with their edge pixels and flattened, so that a neighbour is a fixed step away everywhere.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from numbers import Real

import numpy as np

from fijibridge.appearance.vectors import VECTOR_BYTES, add_where, gap, least, load, no_sums, store, total
from fijibridge.core.errors import InputError
from fijibridge.core.kernels import kernel
from fijibridge.core.threads import parallel_map

MAX_PATCH = 10**7  # pixels in the box round the neighbourhood
_BLOCK = 64  # vectors of an image that stay in the first-level cache; at most 257, or the sums could overflow
_TASK = 64 * _BLOCK  # vectors in one thread's task; fixed, so that sums do not depend on the number of threads


def working_type(*dtypes: np.dtype) -> np.dtype:
    """The narrowest of uint8, uint16, float32 and float64 that holds values of all these types."""
    common = np.result_type(*dtypes, np.uint8)
    if common in (np.uint8, np.uint16):
        return common
    return np.dtype(np.float32 if np.can_cast(common, np.float32) else np.float64)


def offsets(radius: float, shape: tuple[int, ...]) -> np.ndarray:
    """The whole offsets shorter than `radius` that fit in an image of this shape, one a row, the shortest first."""
    if not isinstance(radius, Real) or not 0 < radius < math.inf:
        raise InputError(f"The radius must be a number above 0, not {radius!r}; 1 compares pixel with pixel.")
    return _disc(float(radius), tuple(min(math.ceil(radius), size) - 1 for size in shape))


@lru_cache(maxsize=4)
def _disc(radius: float, reach: tuple[int, ...]) -> np.ndarray:
    if math.prod(2 * steps + 1 for steps in reach) > MAX_PATCH:
        raise InputError(f"A radius of {radius:g} spans over {MAX_PATCH:,} pixels; use a smaller one.")
    lengths = np.sqrt(sum(axis**2 for axis in np.ix_(*(np.arange(-steps, steps + 1) for steps in reach))))
    inside = lengths < radius
    return (np.argwhere(inside) - reach)[np.argsort(lengths[inside], kind="stable")]


class Neighbourhood:
    """Shuffle distances at one radius, between images of one shape, within one boolean mask."""

    def __init__(self, shape: tuple[int, ...], radius: float, mask: np.ndarray | None = None) -> None:
        disc = offsets(radius, shape)
        reach = disc.max(axis=0).tolist()
        padded = [size + 2 * steps for size, steps in zip(shape, reach, strict=True)]
        strides = [math.prod(padded[axis + 1 :]) for axis in range(len(shape))]
        spare = -(-VECTOR_BYTES // strides[0])  # so that the last vector ends inside the array
        self._inside = tuple(slice(steps, steps + size) for size, steps in zip(shape, reach, strict=True))
        self._steps = disc @ strides
        self._counted = np.zeros([padded[0] + spare, *padded[1:]], bool)
        self._counted[self._inside] = True if mask is None else mask
        self._pixels = np.count_nonzero(self._counted)
        self._tasks: dict[int, list[np.ndarray]] = {}

    def pad(self, images: np.ndarray | Sequence[np.ndarray], dtype: np.dtype) -> np.ndarray:
        """A set of images in the form that `distances` takes. `numpy.pad` would copy them twice more."""
        padded = np.empty((len(images), *self._counted.shape), dtype)
        for place, image in zip(padded, images, strict=True):
            place[self._inside] = image
        for axis, inside in enumerate(self._inside, 1):
            lines = padded.swapaxes(0, axis)
            lines[: inside.start] = lines[inside.start].copy()
            lines[inside.stop :] = lines[inside.stop - 1].copy()
        return padded.reshape(len(images), -1)

    def pad_pair(self, a: np.ndarray, b: np.ndarray) -> list[np.ndarray]:
        """Two images, each padded as a set of one, in a type that holds both."""
        return [self.pad(image[None], working_type(a.dtype, b.dtype)) for image in (a, b)]

    def distances(self, first: np.ndarray, second: np.ndarray, *, symmetric: bool = False) -> np.ndarray:
        """The matrix of distances from each padded image of `first` to each of `second`."""
        if symmetric:
            return (self.distances(first, second) + self.distances(second, first).T) / 2
        flags = self._counted.ravel()
        parts = parallel_map(lambda starts: _sums(first, second, self._steps, starts, flags), self._starts(first))
        return sum(parts, np.zeros((len(first), len(second)))) / self._pixels

    def difference(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """The least difference at each pixel of image `a` from its neighbours in `b`; 0 outside the mask."""
        first, second = self.pad_pair(a, b)
        result = np.zeros_like(first)
        list(parallel_map(lambda starts: _differences(first, second, self._steps, starts, result), self._starts(first)))
        return np.where(self._counted[self._inside], result.reshape(self._counted.shape)[self._inside], 0)

    def _starts(self, images: np.ndarray) -> list[np.ndarray]:
        lanes = VECTOR_BYTES // images.itemsize
        if lanes not in self._tasks:
            starts = _cover(self._counted.ravel(), lanes)
            self._tasks[lanes] = [starts[at : at + _TASK] for at in range(0, len(starts), _TASK)]
        return self._tasks[lanes]


@kernel
def _cover(flags: np.ndarray, lanes: int) -> np.ndarray:
    """Where the fewest vectors start that cover every set flag once."""
    starts = np.empty(len(flags) // lanes + 1, np.intp)
    count = at = 0
    while at < len(flags):
        if flags[at]:
            starts[count] = at
            count += 1
            at += lanes
        else:
            at += 1
    return starts[:count]


@kernel
def _sums(
    first: np.ndarray, second: np.ndarray, steps: np.ndarray, starts: np.ndarray, flags: np.ndarray
) -> np.ndarray:
    """Four images of `first` share each load from `second`, and their running minima never leave the registers."""
    count, size = first.shape
    sums = np.zeros((count + 3, len(second)))
    for block in range(0, len(starts), _BLOCK):
        for j in range(len(second)):
            for i in range(0, count, 4):
                last = count - 1  # fills up the last group of four
                at0, at1, at2, at3 = i * size, min(i + 1, last) * size, min(i + 2, last) * size, min(i + 3, last) * size
                sum0 = sum1 = sum2 = sum3 = no_sums(first)
                for vector in range(block, min(block + _BLOCK, len(starts))):
                    x = starts[vector]
                    a0, a1, a2, a3 = (
                        load(first, at0 + x),
                        load(first, at1 + x),
                        load(first, at2 + x),
                        load(first, at3 + x),
                    )
                    b = load(second, j * size + x)
                    min0, min1, min2, min3 = gap(a0, b), gap(a1, b), gap(a2, b), gap(a3, b)
                    for step in range(1, len(steps)):
                        b = load(second, j * size + x + steps[step])
                        min0, min1 = least(min0, gap(a0, b)), least(min1, gap(a1, b))
                        min2, min3 = least(min2, gap(a2, b)), least(min3, gap(a3, b))
                    sum0, sum1 = add_where(sum0, min0, flags, x), add_where(sum1, min1, flags, x)
                    sum2, sum3 = add_where(sum2, min2, flags, x), add_where(sum3, min3, flags, x)
                sums[i, j] += total(sum0)
                sums[i + 1, j] += total(sum1)
                sums[i + 2, j] += total(sum2)
                sums[i + 3, j] += total(sum3)
    return sums[:count]


@kernel
def _differences(first: np.ndarray, second: np.ndarray, steps: np.ndarray, starts: np.ndarray, out: np.ndarray) -> None:
    for x in starts:
        a = load(first, x)
        smallest = gap(a, load(second, x))
        for step in range(1, len(steps)):
            smallest = least(smallest, gap(a, load(second, x + steps[step])))
        store(out, x, smallest)
