"""The sets of pixels between which the contour criteria measure."""

import numpy as np


def contour(labels: np.ndarray, region: np.ndarray | None = None) -> np.ndarray:
    """Pixels whose next neighbour along some axis has another label, both being in `region`."""
    found = np.zeros(labels.shape, bool)
    for here, following in _neighbours(range(labels.ndim)):
        differs = labels[here] != labels[following]
        if region is not None:
            differs &= region[here] & region[following]
        found[here] |= differs
    return found


def outline(labels: np.ndarray, objects: np.ndarray) -> np.ndarray:
    """Object pixels that share a side with another label or with the image's edge.

    A volume one voxel thick has no edge across its thickness, so that it scores as a 2D image.
    """
    flat_axis = labels.shape.index(1) if labels.ndim == 3 and 1 in labels.shape else None
    axes = [axis for axis in range(labels.ndim) if axis != flat_axis]
    found = np.zeros(labels.shape, bool)
    for axis, (here, following) in zip(axes, _neighbours(axes), strict=True):
        differs = labels[here] != labels[following]
        found[here] |= differs
        found[following] |= differs
        found.swapaxes(0, axis)[[0, -1]] = True
    found &= objects
    return found


def _neighbours(axes: range | list[int]) -> list[tuple[tuple[slice, ...], tuple[slice, ...]]]:
    """For each axis, the index of all pixels but the last, and of all but the first."""
    leading = [(slice(None),) * axis for axis in axes]
    return [((*whole, slice(None, -1)), (*whole, slice(1, None))) for whole in leading]
