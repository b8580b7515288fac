"""Exact Euclidean distance maps, by one pass an axis (Felzenszwalb and Huttenlocher, 2012)."""

import numpy as np

from fijibridge.core.kernels import device, kernel
from fijibridge.core.threads import parallel_map, spans, thread_count

_BLOCK_PIXELS = 1 << 16  # a block of float64 distances stays in the processor's cache
_PIXELS_A_THREAD = 1 << 17  # less work than this is not worth handing to another thread
_SEGMENT = 64
_REACH = 48  # past this many pixels the lower envelope is quicker than trying every offset


class DistanceMap:
    """The squared distances to the true pixels of a 2D or 3D array, worked out a block at a time.

    It holds two bytes a pixel (four if the first axis is longer than 65,534).
    """

    def __init__(self, seeds: np.ndarray, spacing: tuple[float, ...]) -> None:
        self.shape = seeds.shape
        # A 2D image is a volume with one row a plane, so that the first axis is always the one scanned.
        planes = np.ascontiguousarray(seeds).view(np.uint8)
        planes = planes if seeds.ndim == 3 else planes[:, None]
        self.spacing = (float(spacing[0]), float(spacing[-2]), float(spacing[-1]))
        self.steps = np.empty(planes.shape, np.uint16 if len(planes) < 65535 else np.uint32)
        if planes.size:
            flat = (len(planes), -1)
            _scan_first_axis(planes.reshape(flat), self.steps.reshape(flat), np.iinfo(self.steps.dtype).max)

    def block(self, span: slice, out: np.ndarray | None = None) -> np.ndarray:
        """The squared distances in `span` of the first axis."""
        steps = self.steps[span]
        out = np.empty((len(steps), *self.shape[1:])) if out is None else out
        _finish(steps, np.iinfo(steps.dtype).max, *self.spacing, out.reshape(steps.shape))
        return out


def blocks(shape: tuple[int, ...]) -> list[slice]:
    """Spans of the first axis that each hold a cache's worth of pixels. They depend on the shape alone."""
    return spans(shape[0], int(np.prod(shape)) // _BLOCK_PIXELS)


def squared_distances(seeds: np.ndarray, spacing: tuple[float, ...]) -> np.ndarray:
    """The squared distance from each pixel to the nearest true one, as float64; infinite if there is none."""
    distances, out = DistanceMap(seeds, spacing), np.empty(seeds.shape)
    parts = spans(len(seeds), min(4 * thread_count(), seeds.size // _PIXELS_A_THREAD))
    for _ in parallel_map(lambda span: distances.block(span, out[span]), parts):
        pass
    return out


@kernel
def _scan_first_axis(seeds: np.ndarray, steps: np.ndarray, none: int) -> None:
    """Count the steps along the first axis to the nearest seed; `none` stands for no seed."""
    length, width = seeds.shape
    for x in range(width):
        steps[0, x] = 0 if seeds[0, x] else none
    for y in range(1, length):
        here, before, seed = steps[y], steps[y - 1], seeds[y]
        for x in range(width):
            here[x] = 0 if seed[x] else min(np.uint32(before[x]), np.uint32(none - 1)) + np.uint32(1)
    for y in range(length - 2, -1, -1):
        here, after = steps[y], steps[y + 1]
        for x in range(width):
            here[x] = min(here[x], np.uint32(min(np.uint32(after[x]), np.uint32(none - 1)) + np.uint32(1)))


@kernel
def _finish(steps: np.ndarray, none: int, first: float, middle: float, last: float, out: np.ndarray) -> None:
    planes, rows, columns = steps.shape
    longest = max(rows, columns)
    padded = np.empty(longest + 2 * _REACH + _SEGMENT)
    line = padded[_REACH:]
    result = np.empty(longest + _SEGMENT)
    sites, starts = np.empty(longest, np.int64), np.empty(longest + 1)
    for z in range(planes):
        plane = out[z]
        for y in range(rows):
            source, target = steps[z, y], plane[y]
            for x in range(columns):
                target[x] = np.inf if source[x] == none else (source[x] * first) ** 2
        if rows > 1:
            padded[:] = np.inf
            for x in range(columns):
                for y in range(rows):
                    line[y] = plane[y, x]
                _spread(padded, rows, middle, result, sites, starts)
                for y in range(rows):
                    plane[y, x] = result[y]
        if rows > 1 or z == 0:
            padded[:] = np.inf
        for y in range(rows):
            target = plane[y]
            for x in range(columns):
                line[x] = target[x]
            _spread(padded, columns, last, result, sites, starts)
            for x in range(columns):
                target[x] = result[x]


@device
def _spread(
    padded: np.ndarray, length: int, step: float, out: np.ndarray, sites: np.ndarray, starts: np.ndarray
) -> None:
    """out[x] = the least line[q] + ((x - q) step)², where `padded` is the line with infinities on both sides."""
    if not _try_offsets(padded, length, step, out):
        _lower_envelope(padded[_REACH:], length, step, out, sites, starts)


@device
def _try_offsets(padded: np.ndarray, length: int, step: float, out: np.ndarray) -> bool:
    """Try ever larger offsets, in vector instructions, until none can help. False if some pixel needs over _REACH."""
    one, two, three = np.uint64(1), np.uint64(2), np.uint64(3)  # unsigned indices need no check for wrapping
    for start in range(0, length, _SEGMENT):
        for i in range(_SEGMENT):
            out[np.uint64(start + i)] = padded[np.uint64(start + i + _REACH)] if start + i < length else 0.0
        for offset in range(1, _REACH, 4):
            a, b = (offset * step) ** 2, ((offset + 1) * step) ** 2
            c, d = ((offset + 2) * step) ** 2, ((offset + 3) * step) ** 2
            beyond = ((offset + 4) * step) ** 2
            unsettled = False
            for i in range(_SEGMENT):
                x = np.uint64(start + i)
                left, right = x + np.uint64(_REACH - offset), x + np.uint64(_REACH + offset)
                best = _least(out[x], _least(padded[left], padded[right]) + a)
                best = _least(best, _least(padded[left - one], padded[right + one]) + b)
                best = _least(best, _least(padded[left - two], padded[right + two]) + c)
                best = _least(best, _least(padded[left - three], padded[right + three]) + d)
                out[x] = best
                unsettled |= best > beyond
            if not unsettled:
                break
        else:
            return False
    return True


@device
def _least(a: float, b: float) -> float:
    return a if a < b else b


@device
def _lower_envelope(
    line: np.ndarray, length: int, step: float, out: np.ndarray, sites: np.ndarray, starts: np.ndarray
) -> None:
    """The parabola at sites[k] is the lowest from starts[k] to starts[k + 1]."""
    weight = 1 / (step * step)
    count = 0
    for q in range(length):
        if line[q] == np.inf:
            continue
        start = -np.inf
        while count:
            p = sites[count - 1]
            start = ((line[q] - line[p]) * weight / (q - p) + (q + p)) * 0.5
            if start > starts[count - 1]:
                break
            count -= 1
        sites[count], starts[count] = q, start
        count += 1
    if count == 0:
        out[:length] = np.inf
        return
    starts[count] = np.inf
    k = 0
    for x in range(length):
        while starts[k + 1] < x:
            k += 1
        out[x] = line[sites[k]] + ((x - sites[k]) * step) ** 2
