"""Shuffle distances and model scores, beside a float32 NumPy loop over pairs and offsets."""

import math
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import tifffile

import fijibridge as fb
from benchmarks.harness import Row, compare, dataset, peak_bytes, seconds

PEER = "NumPy float32 loop"
PEER_IMAGES = 10  # the loop takes the same time for each synthetic image, so it is timed on a few and scaled up


def numpy_distances(training, synthetic, radius, mask=None) -> np.ndarray:
    """Pads each synthetic image once, and allocates nothing in the loop over offsets."""
    training, shape, reach = training.astype(np.float32), training.shape[1:], math.ceil(radius) - 1
    steps = [step for step in product(range(-reach, reach + 1), repeat=len(shape)) if math.hypot(*step) < radius]
    windows = [
        tuple(slice(reach + at, reach + at + size) for at, size in zip(step, shape, strict=True)) for step in steps
    ]
    distances = np.empty((len(training), len(synthetic)))
    least, gap = np.empty((2, *shape), np.float32)
    for column, image in enumerate(synthetic):
        padded = np.pad(image.astype(np.float32), reach, mode="edge")
        for row, example in enumerate(training):
            least.fill(np.inf)
            for window in windows:
                np.minimum(least, np.abs(np.subtract(example, padded[window], out=gap), out=gap), out=least)
            distances[row, column] = least.mean() if mask is None else least[mask].mean()
    return distances


def _noise(shape, dtype) -> np.ndarray:
    random = np.random.default_rng(shape)
    if np.dtype(dtype).kind == "u":
        return random.integers(0, np.iinfo(dtype).max, shape, dtype, endpoint=True)
    return random.random(shape, dtype)


def _matrix(counts, shape, dtype, radius, target=None, mask=None, given="", source=lambda images: images) -> Row:
    training, synthetic = (_noise((count, *shape), dtype) for count in counts)
    few = synthetic[: min(PEER_IMAGES, max(1, 10**6 // math.prod(shape)))]

    def ours():
        return fb.evaluate_model(training, source(synthetic), radius, mask=mask)

    np.testing.assert_allclose(ours().distances[:, : len(few)], numpy_distances(training, few, radius, mask), 1e-5)
    theirs = seconds(lambda: numpy_distances(training, few, radius, mask)) * len(synthetic) / len(few)
    name = f"{counts[0]} x {counts[1]:,} images of {' x '.join(map(str, shape))} {dtype}, radius {radius}{given}"
    return Row(
        name, seconds(ours), peak_bytes(ours), f"{PEER}, scaled from {len(few)} of the images", theirs, target=target
    )


def _pair(shape, dtype) -> Row:
    a, b = _noise((2, *shape), dtype)
    name = f"one pair of {' x '.join(map(str, shape))} {dtype}, radius 1.5"
    return compare(name, lambda: fb.shuffle_distance(a, b), PEER, lambda: numpy_distances(a[None], b[None], 1.5))


def run() -> Iterator[Row]:
    counts, shape = (36, 1000), (190, 190)
    for (dtype, target), radius in product([("uint8", 30), ("float32", 12)], [1.5, 3.7]):
        yield _matrix(counts, shape, dtype, radius, target)
    yield _matrix(counts, shape, "uint16", 1.5)
    yield _matrix(counts, shape, "float64", 1.5)
    disc = np.hypot(*np.indices(shape) - 95) < 56
    yield _matrix(counts, shape, "uint8", 1.5, mask=disc, given=", masked to 27%")
    yield _matrix(counts, shape, "float32", 1.5, given=", from an iterator", source=iter)
    with TemporaryDirectory() as folder:
        for index, image in enumerate(_noise((1000, *shape), "uint8")):
            tifffile.imwrite(Path(folder, f"{index}.tif"), image)
        yield _matrix(counts, shape, "uint8", 1.5, given=", from TIFF files", source=lambda images: folder)
    yield _matrix((500, 2000), (28, 28), "uint8", 1.5)
    yield _matrix((10, 40), (2048, 2048), "uint16", 2.1)
    yield _matrix((10, 50), (64, 96, 96), "float32", 1.5)
    yield _pair(shape, "uint8")
    yield _pair((4096, 4096), "float32")

    if faces := dataset("london-faces"):
        inputs = faces / "images", faces / "landmarks.csv"
        yield compare("read, model and score 102 faces", lambda: fb.evaluate_landmarks(*inputs))
