"""The shuffle distance straight from its definition."""

import math
from itertools import product

import numpy as np


def difference(a, b, radius):
    a, b = np.asarray(a, float), np.asarray(b, float)
    reach = math.ceil(radius)
    padded = np.pad(b, reach, constant_values=np.inf)  # offsets that leave the image never win
    shifted = [
        padded[tuple(slice(reach + step, reach + step + size) for step, size in zip(offset, a.shape, strict=True))]
        for offset in product(range(-reach, reach + 1), repeat=a.ndim)
        if math.hypot(*offset) < radius
    ]
    return np.abs(a - shifted).min(axis=0)


def distances(training, synthetic, radius, mask=...):
    return np.array([[difference(a, b, radius)[mask].mean() for b in synthetic] for a in training])


def noise(shape, dtype, seed=0):
    """Values over the whole range of a type of up to 32 bits."""
    random, dtype = np.random.default_rng(seed), np.dtype(dtype)
    if dtype.kind in "iu":
        return random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, endpoint=True).astype(dtype)
    return random.random(shape) < 0.5 if dtype.kind == "b" else random.normal(0, 100, shape).astype(dtype)
