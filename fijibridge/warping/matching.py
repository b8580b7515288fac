"""The first target of the matched order: where objects that belong together overlap."""

import numpy as np


def matched_overlaps(reference: np.ndarray, proposal: np.ndarray) -> np.ndarray:
    """The overlaps of two labellings that are the largest for either of their objects, ties included."""
    first, second = reference.reshape(-1), proposal.reshape(-1)
    changes = np.ones(first.size, bool)
    np.not_equal(first[1:], first[:-1], out=changes[1:])
    changes[1:] |= second[1:] != second[:-1]
    starts = np.flatnonzero(changes)
    lengths = np.diff(starts, append=first.size)
    first, second = first[starts], second[starts]

    chosen = (first > 0) & (second > 0)
    pairs, pair_of_run = np.unique(first[chosen].astype(np.int64) << 32 | second[chosen], return_inverse=True)
    sizes = np.bincount(pair_of_run, lengths[chosen])
    best = np.zeros(pairs.size, bool)
    for objects in (pairs >> 32, pairs & 0xFFFFFFFF):
        largest = np.zeros(objects.max(initial=0) + 1)
        np.maximum.at(largest, objects, sizes)
        best |= sizes == largest[objects]
    chosen[chosen] = best[pair_of_run]
    return np.repeat(chosen, lengths).reshape(reference.shape)
