"""How the warp scales. The peer is our own time on one small slice, scaled to the same number of wrong pixels."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import tifffile

import fijibridge as fb
from benchmarks import scenes
from benchmarks.harness import Row, compare, dataset, seconds


def _wrong(reference: np.ndarray, proposal: np.ndarray) -> int:
    return int(np.count_nonzero((reference > 0) != (proposal > 0.5)))


def _first_run(*arguments: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        environment = os.environ | {"NUMBA_CACHE_DIR": folder}
        command = [sys.executable, "-m", "fijibridge", *arguments]
        subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
        return time.perf_counter() - start


def run() -> Iterator[Row]:
    isbi = dataset("isbi2012")
    small = scenes.vessels(512)
    if isbi:
        small = tifffile.imread(isbi / "labels.tif")[0], tifffile.imread(isbi / "probabilities.tif")[0]
    each = seconds(lambda: fb.warping_error(*small)) / _wrong(*small)

    def scaled(name: str, pair: tuple[np.ndarray, ...], within: float, **options: Any) -> Row:
        row = compare(name, lambda: fb.warping_error(*pair, **options))
        work = f"{name} ({(row.peak_bytes or 0) / pair[0].size:.1f} bytes a pixel)"
        return replace(row, work=work, peer="the small slice", peer_seconds=each * _wrong(*pair), target=1 / within)

    def typed(name: str, pair: tuple[np.ndarray, ...], **options: Any) -> Row:
        row = compare(name, lambda: fb.warping_error(*pair, **options).counts)
        size = pair[0].size
        return replace(
            row, work=f"{name} ({row.seconds / size * 1e9:.0f} ns and {row.peak_bytes / size:.1f} bytes a pixel)"
        )

    tiled = tuple(np.tile(image, (16, 16)) for image in small)
    yield scaled("8,192², the slice repeated", tiled, 3)
    yield typed("the same, with counts", tiled)
    for side in (512, 8192):
        yield scaled(f"{side:,}² spiral", scenes.spiral(side), 3)
    for side in (128, 256, 512):
        volume = scenes.blobs_3d(side)
        if side == 256:
            yield scaled("256³ volume, 5 % wrong", volume, 4, volume=True)
        yield typed(f"{side}³ volume, with counts", volume, volume=True)
    with tempfile.TemporaryDirectory() as folder:
        files = [f"{folder}/{name}.tif" for name in ("reference", "proposal")]
        for file, image in zip(files, small, strict=True):
            tifffile.imwrite(file, image)
        yield Row(
            "first `fijibridge warp`, with compilation", _first_run("warp", *files), None, "the target", 10, target=1
        )
    yield Row("first `fijibridge demo`, with compilation", _first_run("demo"), None, "the target", 10, target=1)
