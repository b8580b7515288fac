"""Non-rigid registration of a set of images: one demons optimiser, with three choices of each image's target.

A field holds x and y shifts (2 x rows x columns): point p of the common frame lies at p + field(p) in the image.
"""

from collections.abc import Callable
from itertools import islice, pairwise

import numpy as np
from threadpoolctl import threadpool_limits

from fijibridge.appearance.mesh import resample
from fijibridge.core.progress import progress
from fijibridge.core.threads import parallel_map, spans, thread_count

METHODS = ("pairwise", "groupwise-mean", "groupwise-model")

_BLURS = (1.5, 0.7, 0.0)
_ITERATIONS = 15
_FIELD_BLUR = 1.5
_LOCAL_BLUR = 2.0
_NOISE_FLOOR = 5 / 255  # of the images' range, so that flat regions do not amplify their noise
_TARGET_MODES = 5


def _blur(planes: np.ndarray, sigma: float) -> np.ndarray:
    from scipy.ndimage import gaussian_filter

    return gaussian_filter(planes, sigma, axes=(-2, -1), mode="nearest")


def features(images: np.ndarray) -> np.ndarray:
    """What is registered: each image's local contrast, at half the resolution."""
    low, high = float(images.min()), float(images.max())
    scaled = ((images - low) / (high - low or 1)).astype(np.float32)
    detail = scaled - _blur(scaled, _LOCAL_BLUR)
    contrast = detail / (np.sqrt(_blur(detail**2, _LOCAL_BLUR)) + _NOISE_FLOOR)
    count, rows, columns = len(images), images.shape[1] // 2, images.shape[2] // 2
    return contrast[:, : 2 * rows, : 2 * columns].reshape(count, rows, 2, columns, 2).mean(axis=(2, 4))


def most_typical(images: np.ndarray) -> int:
    """The index of the image whose features are nearest to the mean."""
    planes = features(images)
    return int(((planes - planes.mean(axis=0)) ** 2).sum(axis=(1, 2)).argmin())


def mean_of_others(planes: np.ndarray) -> np.ndarray:
    """For each plane, the mean of all the others."""
    return (planes.sum(axis=0) - planes) / (len(planes) - 1)


def model_of_others(planes: np.ndarray) -> np.ndarray:
    """For each plane, its reconstruction by the first principal components of all the others.

    In the axes of the whole set's components, with eigenvalues λ, leaving out a plane at z takes c·zz' from the
    scatter, where c = n / (n - 1). Each new eigenvalue μ then lies between two old ones and solves
    c·Σ z² / (λ - μ) = 1, and its vector is z / (λ - μ). So one decomposition serves every plane.
    """
    count = len(planes)
    centred = (planes - planes.mean(axis=0)).reshape(count, -1).astype(float)
    values, vectors = np.linalg.eigh(centred @ centred.T)
    noise = 1e-9 * values[-1]
    values, vectors = values[values > noise][::-1], vectors[:, values > noise][:, ::-1]
    places, pull = vectors * np.sqrt(values), count / (count - 1)
    rebuilt = np.zeros_like(places)
    with np.errstate(divide="ignore", invalid="ignore"):
        for upper, lower in islice(pairwise([*values, 0]), _TARGET_MODES):
            root = np.full((count, 1), (upper + lower) / 2)
            for halving in range(2, 50):
                direction = places / (values - root)
                excess = pull * (direction * places).sum(axis=1, keepdims=True) - 1
                root -= np.sign(excess) * (upper - lower) / 2**halving
            # With no root, the component is at right angles to the plane; at 0, the others have no such component.
            found = (abs(excess) < 1e-4) & (root > noise)
            rebuilt += np.where(found, direction / (direction**2).sum(axis=1, keepdims=True), 0)
    shifts = (rebuilt / np.sqrt(values)) @ vectors.T @ centred
    return mean_of_others(planes) + shifts.reshape(planes.shape).astype(planes.dtype)


def _by_parts(function: Callable[..., np.ndarray], *sets: np.ndarray) -> np.ndarray:
    """`function` of a few images at a time, on all threads."""
    parts = spans(len(sets[0]), max(thread_count(), len(sets[0]) // 4))
    return np.concatenate(list(parallel_map(lambda part: function(*(each[part] for each in sets)), parts)))


def _warped(planes: np.ndarray, fields: np.ndarray) -> np.ndarray:
    rows, columns = np.indices(planes.shape[1:])
    return np.stack([resample(plane, columns + x, rows + y) for plane, (x, y) in zip(planes, fields, strict=True)])


def _improved(fields: np.ndarray, warped: np.ndarray, targets: np.ndarray) -> np.ndarray:
    error = targets - warped
    gradient = np.stack(np.gradient((targets + warped) / 2, axis=(2, 1)), axis=1)
    step = error / ((gradient**2).sum(axis=1) + error**2 / 4 + 0.05)
    return _blur(fields + gradient * step[:, None], _FIELD_BLUR)


@threadpool_limits.wrap(limits=1, user_api="blas")  # its idle threads would spin on the cores that ours need
def register(images: np.ndarray, method: str, reference: int | None = None) -> np.ndarray:
    """A field for each of the roughly aligned images. Only the pairwise method uses the `reference` image."""
    if method == "pairwise" and reference is None:
        reference = most_typical(images)
    sharp = features(images)
    fields = np.zeros((len(sharp), 2, *sharp.shape[1:]), np.float32)
    for step in progress(range(len(_BLURS) * _ITERATIONS), len(_BLURS) * _ITERATIONS, "steps"):
        if step % _ITERATIONS == 0:
            planes = _blur(sharp, _BLURS[step // _ITERATIONS])
        warped = _by_parts(_warped, planes, fields)
        if method == "pairwise":
            targets = np.broadcast_to(planes[reference], planes.shape)
        else:
            targets = mean_of_others(warped) if method == "groupwise-mean" else model_of_others(warped)
        fields = _by_parts(_improved, fields, warped, targets)
        if method != "pairwise":
            fields -= fields.mean(axis=0)
    y, x = (np.indices(images.shape[1:]) - 0.5) / 2
    return _by_parts(
        lambda part: np.array([[2 * resample(shifts, x, y) for shifts in field] for field in part]), fields
    )


def shifts_at(field: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The field's shift at each (x, y) point."""
    return np.column_stack([resample(shifts, *points.T) for shifts in field])


def spread(fields: np.ndarray, landmarks: np.ndarray) -> float:
    """The mean distance in pixels of the landmarks from their mean, once carried back into the common frame."""
    carried = landmarks.copy()
    for field, points, found in zip(fields, landmarks, carried, strict=True):
        for _ in range(60):  # half steps converge even where a field stretches threefold
            found += (points - found - shifts_at(field, found)) / 2
    return float(np.linalg.norm(carried - carried.mean(axis=0), axis=-1).mean())
