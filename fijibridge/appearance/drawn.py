"""A set of head-like phantoms with exact landmarks, for trying the commands with no data."""

import numpy as np

# Centre x and y, half-width, half-height (as fractions of half the image), tilt in radians, and grey level.
_ELLIPSES = np.array(
    [
        [0.0, 0.0, 0.72, 0.84, 0.0, 215],
        [0.0, 0.0, 0.62, 0.73, 0.0, 120],
        [-0.19, -0.08, 0.09, 0.25, -0.25, 35],
        [0.19, -0.08, 0.09, 0.25, 0.25, 35],
        [0.0, 0.42, 0.22, 0.11, 0.0, 190],
        [0.0, -0.5, 0.1, 0.08, 0.0, 200],
    ]
)
_VARIATION = np.array([0.012, 0.012, 0.012, 0.015, 0.08, 7])
_ANGLES = np.arange(8) * np.pi / 4


def draw(count: int, size: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """8-bit images of six ellipses that vary in shape and brightness, and eight landmarks round each ellipse."""
    random = np.random.default_rng(seed)
    half = (size - 1) / 2
    rows, columns = np.indices((size, size)) / half - 1
    pixels = columns + 1j * rows
    images, landmarks = np.full((count, size, size), 15.0), np.empty((count, len(_ELLIPSES), len(_ANGLES)), complex)
    for image, outlines in zip(images, landmarks, strict=True):
        ellipses = random.normal(_ELLIPSES, _VARIATION)
        for outline, (x, y, width, height, tilt, grey) in zip(outlines, ellipses, strict=True):
            centre, turn = complex(x, y), np.exp(1j * tilt)
            local = (pixels - centre) / turn
            depth = (1 - np.hypot(local.real / width, local.imag / height)) * min(width, height) * half
            ripples = 14 * np.cos(20 * local.real) * np.cos(20 * local.imag)
            image += (grey + ripples - image) * np.clip(depth + 0.5, 0, 1)
            outline[:] = centre + turn * (width * np.cos(_ANGLES) + 1j * height * np.sin(_ANGLES))
    images += random.normal(0, 2, images.shape)
    points = np.stack([landmarks.real, landmarks.imag], axis=-1).reshape(count, -1, 2)
    return images.round().clip(0, 255).astype(np.uint8), (points + 1) * half
