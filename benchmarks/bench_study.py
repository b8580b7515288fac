"""One design of the study on the 100 validation images of BSDS500. No other program does this work."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from tempfile import TemporaryDirectory

import fijibridge as fb
from benchmarks.harness import Row, compare, dataset, seconds


def run() -> Iterator[Row]:
    if (folder := dataset("bsds")) is None:
        return
    for design in "AB":
        work = f"design {design}, 100 images, 15 criteria (aim: under 30 s)"
        yield compare(work, partial(fb.compare_criteria, folder, design=design))
    with TemporaryDirectory() as out:
        command = [sys.executable, "-m", "fijibridge", "study", str(folder), "--out", out]
        process = partial(subprocess.run, command, check=True, capture_output=True)
        yield Row("design A, the whole command with its plot and files", seconds(process))
