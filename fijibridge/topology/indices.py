"""Where the true pixels are."""

import numpy as np

from fijibridge.core.kernels import kernel
from fijibridge.topology.bits import count_ones, lowest_one


def true_indices(mask: np.ndarray) -> np.ndarray:
    """``np.flatnonzero`` of a bool array, several times as fast where a few pixels in a hundred are true."""
    return _set_bits(np.packbits(mask, bitorder="little"))


@kernel
def _set_bits(packed: np.ndarray) -> np.ndarray:
    words = np.zeros(len(packed) // 8 + 1, np.int64)
    padded = words.view(np.uint8)
    for i in range(len(packed)):
        padded[i] = packed[i]
    total = 0
    for i in range(len(words)):
        total += count_ones(words[i])
    indices = np.empty(total + 4, np.int64)
    filled = 0
    for i in range(len(words)):
        word = words[i]
        count = count_ones(word)
        for start in range(filled, filled + count, 4):  # four at a time, as a loop's end is hard to predict
            for step in range(4):
                indices[np.uint64(start + step)] = 64 * i + lowest_one(word)
                word &= word - 1
        filled += count
    return indices[:total]
