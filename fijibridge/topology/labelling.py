"""Connected components, found run by run."""

import numpy as np

from fijibridge.core.errors import InputError
from fijibridge.core.kernels import device, kernel

MAX_LABELLED_PIXELS = 2**31 - 1


def label(image: np.ndarray, full: bool = False) -> tuple[np.ndarray, int]:
    """Number the pieces of equal non-zero value in a 2D or 3D image, from 1, in the order of their first pixels.

    Pieces are 4-connected (in 3D, 6), or with `full` 8-connected (26). Returns the int32 labels and their count.
    """
    if image.size > MAX_LABELLED_PIXELS:
        raise InputError(f"A volume may have up to {MAX_LABELLED_PIXELS:,} voxels, not {image.size:,}.")
    labels = np.empty(image.shape, np.int32)
    if not image.size:
        return labels, 0
    slices, rows, columns = (1, *image.shape)[-3:]
    # The runs of the rows that a later row can still touch.
    recent = np.empty((2 if slices == 1 else rows + 2, columns + 2), np.uint32)
    return labels, _label(unsigned(image).reshape(-1), rows, columns, int(full), recent, labels.reshape(-1))


def unsigned(image: np.ndarray) -> np.ndarray:
    """The same bits as read-only unsigned integers, so that a kernel compiles once for each width."""
    view = np.ascontiguousarray(image).view(f"u{image.itemsize}")
    view.flags.writeable = False
    return view


@device
def _find_runs(row: np.ndarray, runs: np.ndarray) -> None:
    """Put the number of runs in ``runs[0]``, then where each starts, then the row's length."""
    runs[1] = 0
    end = np.uint64(2)
    for x in range(len(row) - 1):
        runs[end] = x + 1
        end += np.uint64(row[x] != row[x + 1])
    runs[end] = len(row)
    runs[0] = end - np.uint64(1)


@device
def _root(parent: np.ndarray, node: int) -> int:
    while parent[node] != node:
        parent[node] = parent[parent[node]]
        node = parent[node]
    return node


@kernel
def _label(image: np.ndarray, rows: int, columns: int, reach: int, recent: np.ndarray, labels: np.ndarray) -> int:
    # Until the second loop, the first pixel of each run holds that of an earlier run of its piece.
    lines = len(image) // columns
    for line in range(lines):
        start, y = line * columns, line % rows
        runs = recent[line % len(recent)]
        _find_runs(image[start : start + columns], runs)
        for run in range(1, runs[0] + 1):
            labels[start + runs[run]] = start + runs[run]
        for side in range(4):  # the row above, then the three rows of the slice before
            other_line = line - 1 if side == 0 else line - rows + side - 2
            other_y = y - 1 if side == 0 else y + side - 2
            if other_line < 0 or not 0 <= other_y < rows or (side % 2 == 1 and reach == 0):
                continue
            other_start, others = other_line * columns, recent[other_line % len(recent)]
            first = 1
            for run in range(1, runs[0] + 1):
                left, right = np.int64(runs[run]), np.int64(runs[run + 1])
                value = image[start + left]
                if value == 0:
                    continue
                while others[first + 1] + reach <= left:
                    first += 1
                mine, other = _root(labels, start + left), first
                while other <= others[0] and others[other] < right + reach:
                    if image[other_start + others[other]] == value:
                        theirs = _root(labels, other_start + others[other])
                        labels[max(mine, theirs)] = min(mine, theirs)
                        mine = min(mine, theirs)
                    other += 1

    count, runs = 0, recent[0]
    for start in range(0, len(image), columns):
        _find_runs(image[start : start + columns], runs)
        for run in range(1, runs[0] + 1):
            left, number = start + runs[run], 0
            if image[left] != 0:
                count += labels[left] == left
                number = count if labels[left] == left else labels[labels[left]]
            for pixel in range(np.uint64(left), np.uint64(start + runs[run + 1])):
                labels[pixel] = number
    return count
