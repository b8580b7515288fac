"""Connected components, found run by run."""

import numpy as np

from fijibridge.core.errors import InputError
from fijibridge.core.kernels import device, kernel
from fijibridge.topology.indices import true_indices

MAX_LABELLED_PIXELS = 2**31 - 1


class Pieces:
    """The pieces of equal non-zero value in a 2D or 3D image, numbered from 1 in the order of their first pixels.

    Pieces are 4-connected (in 3D, 6), or with `full` 8-connected (26). Run n of equal values covers the flat indices
    from ``edges[n]`` to ``edges[n + 1]``, and belongs to the piece ``numbers[n]``.
    """

    def __init__(self, image: np.ndarray, full: bool = False) -> None:
        if image.size > MAX_LABELLED_PIXELS:
            raise InputError(f"A volume may have up to {MAX_LABELLED_PIXELS:,} voxels, not {image.size:,}.")
        self.shape = image.shape
        values = unsigned(image).reshape(-1)
        self.edges = run_edges(values, max(image.shape[-1], 1))
        self.numbers = np.arange(len(self.edges) - 1, dtype=np.int32)
        first_runs = np.searchsorted(self.edges, np.arange(0, image.size + 1, max(image.shape[-1], 1)))
        self.count = _number_runs(
            values[self.edges[:-1]], self.edges, first_runs, *image.shape[-2:], full, self.numbers
        )

    def image(self) -> np.ndarray:
        labels = np.empty(self.shape, np.int32)
        fill_runs(self.edges, self.numbers, labels.reshape(-1))
        return labels

    def at(self, indices: np.ndarray) -> np.ndarray:
        """The piece at each flat index."""
        return self.numbers[np.searchsorted(self.edges, indices, side="right") - 1]

    def first_pixels(self) -> np.ndarray:
        """The flat index at which each piece starts."""
        return self.edges[np.searchsorted(np.maximum.accumulate(self.numbers), np.arange(1, self.count + 1))]


def label(image: np.ndarray, full: bool = False) -> tuple[np.ndarray, int]:
    """`Pieces` as an int32 image, and their count."""
    pieces = Pieces(image, full)
    return pieces.image(), pieces.count


def unsigned(image: np.ndarray) -> np.ndarray:
    """The same bits as read-only unsigned integers, so that a kernel compiles once for each width."""
    view = np.ascontiguousarray(image).view(f"u{image.itemsize}")
    view.flags.writeable = False
    return view


def run_edges(values: np.ndarray, columns: int) -> np.ndarray:
    """Where the runs of a flattened image start, and then its size. No run goes past the end of a row."""
    changes = np.empty(values.size + 1, bool)
    np.not_equal(values[1:], values[:-1], out=changes[1:-1])
    changes[::columns] = True
    return true_indices(changes)


@kernel
def fill_runs(edges: np.ndarray, numbers: np.ndarray, image: np.ndarray) -> None:
    for run in range(len(numbers)):
        start, end, number = np.uint64(edges[run]), np.uint64(edges[run + 1]), numbers[run]
        # Most runs are short, and a loop of fixed length needs no branch. The next run writes over the excess.
        if start + np.uint64(16) <= len(image):
            for step in range(16):
                image[start + np.uint64(step)] = number
            start += np.uint64(16)
        for pixel in range(start, end):
            image[pixel] = number


@device
def find_root(parent: np.ndarray, node: int) -> int:
    while parent[node] != node:
        parent[node] = parent[parent[node]]
        node = parent[node]
    return node


@device
def _join_if_equal(values: np.ndarray, parent: np.ndarray, first: int, second: int) -> None:
    if (values[first] == values[second]) & (values[first] != 0):
        first, second = find_root(parent, first), find_root(parent, second)
        parent[max(first, second)] = min(first, second)


@kernel(_nrt=False)
def _number_runs(
    values: np.ndarray,
    edges: np.ndarray,
    first_runs: np.ndarray,
    rows: int,
    columns: int,
    full: bool,
    numbers: np.ndarray,
) -> int:
    # Until the last loop, each run's number is that of an earlier run of its piece, or its own.
    for line in range(len(first_runs) - 1):
        y, last = line % rows, first_runs[line + 1] - 1
        for side in range(4):  # the row above, then the three rows of the slice before
            other_line = line - 1 if side == 0 else line - rows + side - 2
            other_y = y - 1 if side == 0 else y + side - 2
            if other_line < 0 or not 0 <= other_y < rows or (side % 2 == 1 and not full):
                continue
            run, other, apart = first_runs[line], first_runs[other_line], (line - other_line) * columns
            while run <= last:
                _join_if_equal(values, numbers, run, other)
                lead = edges[run + 1] - edges[other + 1] - apart
                if full and lead == 0 and run < last:  # both end here, so each touches the other's next at a corner
                    _join_if_equal(values, numbers, run, other + 1)
                    _join_if_equal(values, numbers, run + 1, other)
                run, other = run + (lead <= 0), other + (lead >= 0)

    count = 0
    for run in range(len(numbers)):
        is_first = numbers[run] == run
        count += is_first & (values[run] != 0)
        numbers[run] = count * (values[run] != 0) if is_first else numbers[numbers[run]]
    return count
