"""A batch against a serial loop, and the resident memory with which a stack of over 4 GB is scored."""

import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil
import tifffile
from scipy.ndimage import gaussian_filter

import fijibridge as fb
from benchmarks.harness import Row, dataset

PAIRS = 1000
STACK = (1024, 1024, 1024)  # 4.3 GB as float32, beside a reference of 1.1 GB
TARGET = 1 / 0.7


def _slices() -> tuple[str, np.ndarray, np.ndarray]:
    """Twenty pairs of 512 x 512: ISBI 2012, or else drawn ones."""
    if folder := dataset("isbi2012"):
        return "ISBI", tifffile.imread(folder / "labels.tif"), tifffile.imread(folder / "probabilities.tif")
    random = np.random.default_rng(0)
    field, noise = (gaussian_filter(random.normal(size=(20, 512, 512)), (0, sigma, sigma)) for sigma in (6, 2))
    return "drawn", (field > 0) * np.uint8(255), np.clip(0.5 + 8 * field + noise, 0, 1).astype(np.float32)


def _batches(folder: Path) -> Iterator[Row]:
    name, labels, probabilities = _slices()
    for side, stack in (("r", labels), ("p", probabilities)):
        (folder / side).mkdir()
        for number in range(PAIRS):
            tifffile.imwrite(folder / side / f"{number}.tif", np.roll(stack[number % 20], number, 0))
    pairs = [(folder / "r" / f"{number}.tif", folder / "p" / f"{number}.tif") for number in range(PAIRS)]
    for metrics in (None, "warping_error", "dice"):
        fb.batch(folder / "r" / "99*", folder / "p" / "99*", metrics)  # compiles and imports
        start = time.perf_counter()
        for pair in pairs:
            fb.evaluate(*pair, metrics)
        middle = time.perf_counter()
        fb.batch(folder / "r", folder / "p", metrics, out=folder / "out")
        work = f"batch with a journal, {PAIRS:,} {name} pairs of 512 x 512, {metrics or 'default metrics'}"
        yield Row(work, time.perf_counter() - middle, None, "a loop over evaluate", middle - start, target=TARGET)


def _resident(*arguments: object) -> tuple[float, int]:
    """The time of a command, and its peak resident memory, sampled every 5 ms."""
    start, peak = time.perf_counter(), 0
    command = [sys.executable, "-m", "fijibridge", *map(str, arguments)]
    with psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.005)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return time.perf_counter() - start, peak


def _large_stacks(folder: Path) -> Iterator[Row]:
    _, labels, probabilities = _slices()

    def planes(stack: np.ndarray) -> Iterator[np.ndarray]:
        return (np.tile(stack[number % 20], (2, 2)) for number in range(STACK[0]))

    reference, proposal = folder / "labels.tif", folder / "probabilities.tif"
    for path, stack in ((reference, labels), (proposal, probabilities)):
        tifffile.imwrite(path, planes(stack), shape=STACK, dtype=stack.dtype, bigtiff=True)
    size = f"{(reference.stat().st_size + proposal.stat().st_size) / 1e9:.1f} GB"
    yield Row(f"warp, {size} of TIFF (resident memory)", *_resident("warp", reference, proposal))
    overlap = ("--volume", "--metrics", "dice,vi,adapted_rand_error")
    yield Row(
        f"score --volume by overlap, {size} of TIFF (resident)", *_resident("score", reference, proposal, *overlap)
    )
    try:
        import zarr
    except ImportError:
        return
    chunked = zarr.create_array(folder / "p.zarr", shape=STACK, chunks=(64, 256, 256), dtype=np.float32)
    for start in range(0, STACK[0], 64):
        chunked[start : start + 64] = tifffile.imread(proposal, key=range(start, start + 64))
    work = f"score dice and VI, {size} with Zarr chunks 64 slices deep (resident)"
    yield Row(work, *_resident("score", reference, folder / "p.zarr", "--metrics", "dice,vi"))


def run() -> Iterator[Row]:
    for part in (_batches, _large_stacks):
        with TemporaryDirectory() as folder:
            yield from part(Path(folder))
