"""Small hierarchies, and the slow, obvious way to read them."""

import numpy as np
from scipy import ndimage


def blocks(seed, side=6, block=4):
    """Two humans' labels, and a ucm2 map with a random strength on each side of each block."""
    random = np.random.default_rng(seed)
    grow = np.ones((block, block), np.uint16)
    humans = [np.kron(random.integers(1, 7, (2, 2), np.uint16) + np.uint16([[0, 6], [12, 18]]), grow) for _ in range(2)]
    humans = [np.kron(one, np.ones((side // 2, side // 2), np.uint16)) for one in humans]
    ucm2 = np.zeros((2 * side * block + 1,) * 2)
    for line in range(2 * block, 2 * side * block, 2 * block):
        for start in range(0, 2 * side * block, 2 * block):
            for view in (ucm2, ucm2.T):
                wall = view[line, start : start + 2 * block + 1]
                np.maximum(wall, random.random(), out=wall)
    return humans, ucm2


def level(ucm2, number):
    return ndimage.label(ucm2 <= number / 100, np.ones((3, 3)))[0][1::2, 1::2]


def contour_pixels(labels):
    padded = np.pad(labels, ((0, 1), (0, 1)), "edge")
    return int(((labels != padded[1:, :-1]) | (labels != padded[:-1, 1:])).sum())
