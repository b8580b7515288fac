"""The box around the true pixels."""

import numpy as np


def bounding_box(*images: np.ndarray) -> tuple[slice, ...]:
    """One slice an axis around the true pixels of all these bool arrays; empty slices if there are none."""
    box = []
    for _ in range(images[0].ndim):
        used = np.flatnonzero(np.any([image.any(axis=tuple(range(1, image.ndim))) for image in images], axis=0))
        box.append(slice(int(used[0]), int(used[-1]) + 1) if used.size else slice(0, 0))
        images = tuple(np.asarray(image[box[-1]].any(axis=0)) for image in images)
    return tuple(box)
