"""Warping Error from the menu of a stock Fiji with windows: the native engine, in its child process, against TWS.

Both count errors at radius 20. A time runs from the menu's call until the images, tables and ROIs are shown, so it
includes saving the images and, for a first call, starting Python. Each first call is in a Fiji that has just started.
"""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import tifffile

from benchmarks.harness import Row, dataset, seconds
from benchmarks.scenes import SCENES, SIDES
from tests.scripts.harness import copy_of, has_jython, session

NATIVE, TWS = "native with TWS numbers", "TWS"

_FROM_THE_MENU = """
import time
options = "reference=labels.tif proposal=probabilities.tif use_roi_manager=false threshold=0.5 max_shrink=0"
options += " reference_file=[] reference_class=[] proposal_file=[] proposal_class=[] region=[] mask=[] folder=[]"
began = time.time()
IJ.run("Warping Error", "%s engine=[%s]" % (options, engine))
result = time.time() - began, table("Warping Error")[-1]["pixels"]
"""
_TWS_ALONE = """
import time
from trainableSegmentation.metrics import WarpingError
tws = WarpingError(WindowManager.getImage("labels.tif"), WindowManager.getImage("probabilities.tif"))
tws.setVerboseMode(False)
began = time.time()
tws.getMetricValue(0.5, True, 20)
result = time.time() - began
"""


def run() -> Iterator[Row]:
    source, isbi = os.environ.get("FIJIBRIDGE_FIJI", ""), dataset("isbi2012")
    if not (isbi and has_jython(source) and any(Path(source).glob("jars/imagej-legacy*")) and shutil.which("Xvfb")):
        return
    with TemporaryDirectory() as folder:
        fiji, names = copy_of(source, Path(folder)), ("labels.tif", "probabilities.tif")
        for name in names:
            tifffile.imwrite(fiji / name, tifffile.imread(isbi / name)[0])
        one_slice, stack = ([place / name for name in names] for place in (fiji, isbi))
        with session(fiji, window=True) as running:  # Jython and Numba compile once after installing
            running.show(*one_slice)
            for engine in (NATIVE, TWS):
                running(_FROM_THE_MENU, engine=engine)
        yield from _compare(fiji, "one 512 x 512 slice", one_slice, 1, 5)
        yield from _compare(fiji, "20 slices", stack, 8, 1)
        yield from _scenes(fiji)


def _scenes(fiji: Path) -> Iterator[Row]:
    """Later calls of the native engine on drawn scenes, from files."""
    files = {f"{role}_file": fiji / f"{role}.tif" for role in ("reference", "proposal")}
    commands = [
        ("Warping Error", "thin vessels", {}),
        ("Warping Error", "dense nuclei", {}),
        ("Segmentation Criteria", "dense nuclei", {}),
        ("Threshold Sweep", "thin vessels", {"start": 0.3, "stop": 0.7, "step": 0.2}),
    ]
    for side in SIDES:
        with session(fiji, window=True, options=()) as running:
            for command, scene, inputs in commands:
                for file, image in zip(files.values(), SCENES[scene](side), strict=True):
                    tifffile.imwrite(file, image if image.dtype == np.uint8 else np.float32(image), imagej=True)

                def call(command: str = command, inputs: dict[str, float] = inputs) -> None:
                    if messages := running.run(command, engine="native", **files, **inputs):
                        raise RuntimeError(messages)

                yield Row(f"menu, {command}, {side:,}²: {scene}", seconds(call))


def _compare(fiji: Path, size: str, paths: list[Path], target: float, tws_repeats: int) -> Iterator[Row]:
    times, pixels = {}, set()
    for engine, repeats in ((NATIVE, 5), (TWS, tws_repeats)):
        with session(fiji, window=True, options=()) as running:
            running.show(*paths)
            calls = [running(_FROM_THE_MENU, engine=engine) for _ in range(1 + repeats)]
            times[engine] = calls[0][0], median(taken for taken, _ in calls[1:])
            pixels |= {left for _, left in calls}
            if engine == TWS:
                alone = median(running(_TWS_ALONE) for _ in range(repeats))
    if len(pixels) != 1:
        raise RuntimeError(f"The engines disagree: {pixels} pixels.")
    for index, which in enumerate(("first call", "later calls")):
        work = f"menu, {size}, {which}"
        yield Row(work, times[NATIVE][index], None, "menu, TWS", times[TWS][index], target=target)
    yield Row(work, times[NATIVE][1], None, "warm getMetricValue, showing nothing", alone)
