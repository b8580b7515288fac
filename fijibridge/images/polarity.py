"""Noticing that one input is the negative of the other."""

import math
from dataclasses import replace

import numpy as np

from fijibridge.images.pair import Pair
from fijibridge.images.segmentation import Segmentation

NEGATIVE_CORRELATION = -0.25

_FEWEST_PIXELS = 256
_GLANCE_PIXELS = 2**14
_GLANCE_SLICES = 4


def looks_negative(pair: Pair, threshold: float) -> bool:
    """Whether the two, as binary images, correlate so badly that object and background must be swapped in one."""
    slices, rows, columns = pair.shape
    glanced = range(0, slices, -(-slices // _GLANCE_SLICES))
    step = max(1, rows * columns // _GLANCE_PIXELS) | 1
    # A few rows clear nearly every pair; only a doubtful one is read in full.
    if _correlation(pair, threshold, glanced, step) > 0:
        return False
    return _correlation(pair, threshold, range(slices), 1) < NEGATIVE_CORRELATION


def _correlation(pair: Pair, threshold: float, slices: range, row_step: int) -> float:
    pixels = first = second = both = 0
    for index in slices:
        patch = pair.patch(index)
        reference, proposal = _rows(patch.reference, row_step, 0.5), _rows(patch.proposal, row_step, threshold)
        pixels += reference.size if patch.region is None else int(np.count_nonzero(patch.region[::row_step]))
        first += int(np.count_nonzero(reference))
        second += int(np.count_nonzero(proposal))
        both += int(np.count_nonzero(reference & proposal))
    spread = first * (pixels - first) * second * (pixels - second)
    return (pixels * both - first * second) / math.sqrt(spread) if spread and pixels >= _FEWEST_PIXELS else 0.0


def _rows(image: Segmentation, step: int, threshold: float) -> np.ndarray:
    return replace(image, values=image.values[::step], unclear_objects=None).objects(threshold)
