"""A one-pixel boundary between labels that touch, by a rule in which their numbers never matter."""

import numpy as np

from fijibridge.core.kernels import device, kernel
from fijibridge.topology.labelling import label, unsigned
from fijibridge.topology.simple import is_simple, simple_table


def separate(labels: np.ndarray) -> np.ndarray:
    """The pixels above 0 that remain once no two labels share a face.

    Row by row, of two pixels that clash the first that is simple for its own label is cleared. A second sweep clears
    the first pixel where neither is, and so may split or erase a very thin object.
    """
    kept = labels > 0
    shape = (1, *labels.shape)[-3:]
    arguments = unsigned(labels).reshape(-1), kept.reshape(-1), shape, simple_table(3 if shape[0] > 1 else 2)
    if kept.size and _sweep(*arguments, False):
        _sweep(*arguments, True)
    return kept


def separation_damage(labels: np.ndarray, kept: np.ndarray) -> tuple[int, int]:
    """How many connected objects `separate` erased, and how many it split."""
    positive = labels > 0
    if np.array_equal(positive, kept):
        return 0, 0
    before, count = label(labels if labels.min() >= 0 else labels * positive)
    after, pieces = label(kept)
    remains = np.bincount(first_values(after, pieces, before)[1:], minlength=count + 1)[1:]
    return int(np.count_nonzero(remains == 0)), int(np.count_nonzero(remains > 1))


def first_values(pieces: np.ndarray, count: int, values: np.ndarray) -> np.ndarray:
    """For each number in `pieces`, what `values` holds there; it must be the same all over a piece."""
    flat = pieces.reshape(-1)
    starts = np.flatnonzero(flat[1:] != flat[:-1]) + 1
    found = np.zeros(count + 1, values.dtype)
    found[flat[starts]] = values.reshape(-1)[starts]
    found[flat[:1]] = values.reshape(-1)[:1]
    return found


@device
def _simple_for_its_label(
    labels: np.ndarray, kept: np.ndarray, shape: tuple[int, int, int], table: np.ndarray, z: int, y: int, x: int
) -> int:
    slices, rows, columns = shape
    own, code = labels[(z * rows + y) * columns + x], 0
    for near_z in range(max(z - 1, 0), min(z + 2, slices)):
        for near_y in range(max(y - 1, 0), min(y + 2, rows)):
            for near_x in range(max(x - 1, 0), min(x + 2, columns)):
                near = (near_z * rows + near_y) * columns + near_x
                cell = 9 * (near_z - z) + 3 * (near_y - y) + near_x - x + 13
                code |= int(kept[near] & (labels[near] == own)) << cell
    return is_simple(code, table)


@kernel
def _sweep(labels: np.ndarray, kept: np.ndarray, shape: tuple[int, int, int], table: np.ndarray, force: bool) -> int:
    """Returns the number of clashes left."""
    slices, rows, columns = shape
    clashes = 0
    for line in range(slices * rows):
        z, y = divmod(line, rows)
        down, back = columns * (y + 1 < rows), rows * columns * (z + 1 < slices)  # 0 at an edge: no clash with itself
        for x in range(columns):
            here = line * columns + x
            own, right = labels[here], np.int64(x + 1 < columns)
            if (own == labels[here + right]) & (own == labels[here + down]) & (own == labels[here + back]):
                continue
            for axis in range(3):
                there = here + (right, down, back)[axis]
                if not (kept[here] and kept[there]) or labels[there] == own:
                    continue
                if _simple_for_its_label(labels, kept, shape, table, z, y, x):
                    kept[here] = False
                elif _simple_for_its_label(
                    labels, kept, shape, table, z + (axis == 2), y + (axis == 1), x + (axis == 0)
                ):
                    kept[there] = False
                elif force:
                    kept[here] = False
                else:
                    clashes += 1
    return clashes
