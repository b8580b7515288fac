"""Drawn pairs of any size, unlike the electron microscopy on which the kernels were first tuned."""

from collections.abc import Callable

import numpy as np
from scipy import ndimage

Scene = Callable[[int], tuple[np.ndarray, np.ndarray]]

SIDES = (64, 512, 5120)
_TILE = 1024  # larger scenes repeat, which keeps drawing them quick


def field(shape: tuple[int, ...], blur: float, seed: int) -> np.ndarray:
    """Smooth noise with a standard deviation of 1."""
    tile = tuple(min(length, _TILE if len(shape) == 2 else 128) for length in shape)
    noise = ndimage.gaussian_filter(np.random.default_rng(seed).standard_normal(tile, np.float32), blur, mode="wrap")
    return np.pad(noise / noise.std(), [(0, length - part) for length, part in zip(shape, tile, strict=True)], "wrap")


def _predicted(margin: np.ndarray, noise: float) -> tuple[np.ndarray, np.ndarray]:
    """An 8-bit reference of where `margin` is positive, and a noisy probability of it."""
    logits = (4 * (margin + noise * field(margin.shape, 1.5, 99))).clip(-30, 30)
    return (margin > 0) * np.uint8(255), 1 / (1 + np.exp(-logits))


def vessels(side: int) -> tuple[np.ndarray, np.ndarray]:
    return _predicted(0.15 - abs(field((side, side), 6, 1)), 0.08)


def nuclei(side: int) -> tuple[np.ndarray, np.ndarray]:
    """Touching labels on both sides."""
    tile = min(side, _TILE)
    random = np.random.default_rng(2)
    centres = random.random((tile * tile // 250, 2)) * tile

    def grown(points: np.ndarray) -> np.ndarray:
        sites = np.zeros((tile, tile), np.int32)
        sites[*points.clip(0, tile - 1).astype(int).T] = np.arange(1, len(points) + 1)
        distance, nearest = ndimage.distance_transform_edt(sites == 0, return_indices=True)
        labels = np.pad(sites[*nearest] * (distance < 9), (0, side - tile), "wrap")
        copy = np.arange(side, dtype=np.int32) // tile
        return np.where(labels, labels + len(centres) * (copy[:, None] * (copy[-1] + 1) + copy), 0)

    return grown(centres), grown((centres + random.normal(0, 1, centres.shape))[len(centres) // 20 :])


def noise(side: int) -> tuple[np.ndarray, np.ndarray]:
    random = np.random.default_rng(3)
    return (random.random((side, side), np.float32) < 0.5) * np.uint8(255), random.random((side, side), np.float32)


def checkerboard(side: int) -> tuple[np.ndarray, np.ndarray]:
    board = np.tile(np.eye(2, dtype=bool), (side // 2, side // 2))
    return board * np.uint8(255), (board ^ (field((side, side), 3, 4) > 1)) * np.uint8(255)


def one_object(side: int) -> tuple[np.ndarray, np.ndarray]:
    y, x = (np.float32(axis) / side - 0.5 for axis in np.ogrid[:side, :side])
    reference, _ = _predicted(0.4 - np.hypot(y, x), 0)
    return reference, _predicted(0.3 - np.hypot(y - 0.05, x), 0.002)[1]


def blank(side: int) -> tuple[np.ndarray, np.ndarray]:
    return _predicted(field((side, side), 5, 5), 0)[0], np.zeros((side, side), np.uint8)


def spiral(side: int) -> tuple[np.ndarray, np.ndarray]:
    """A seed that must grow along a spiral one pixel wide; half of its flips each need a pass of their own."""
    path = np.zeros((side, side), bool)
    for near in range(0, side // 2 - 1, 2):
        far = side - 1 - near
        path[near, max(near - 2, 0) : far + 1] = path[near : far + 1, far] = True
        path[far, near : far + 1] = path[near + 2 : far + 1, near] = True
    seed = np.zeros_like(path)
    seed[0, 0] = True
    return seed, path


def blobs_3d(side: int) -> tuple[np.ndarray, np.ndarray]:
    """About 5 % of the voxels are wrong."""
    return _predicted(field((side,) * 3, 3, 6) - 0.3, 0.165)


SCENES: dict[str, Scene] = {
    "thin vessels": vessels,
    "dense nuclei": nuclei,
    "noise": noise,
    "checkerboard": checkerboard,
    "one huge object": one_object,
    "blank proposal": blank,
}
