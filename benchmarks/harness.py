"""Side-by-side timing. A benchmark module defines ``run() -> Iterator[Row]``; ``python -m benchmarks`` prints them."""

import os
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median

Work = Callable[[], object]


@dataclass(frozen=True)
class Row:
    """Our time for some work, beside a peer's. `target` is the least wanted ratio of the peer's time to ours."""

    work: str
    seconds: float
    peak_bytes: int | None = None
    peer: str = ""
    peer_seconds: float | None = None
    peer_peak_bytes: int | None = None
    target: float | None = None


def dataset(name: str) -> Path | None:
    """The folder of a data set that is not in the repository, if it is there."""
    folder = Path(os.environ.get("FIJIBRIDGE_DATA", Path(__file__).parents[2] / "shared" / "data")) / name
    return folder if folder.is_dir() else None


def seconds(work: Work, budget: float = 1.0) -> float:
    """The median time of warm runs that fill `budget` seconds. Work of over 5 s is run once."""
    times: list[float] = []
    while len(times) < 2 or sum(times[1:]) < budget:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
        if times[0] > 5:
            return times[0]
    return sorted(times[1:])[(len(times) - 1) // 2]


def peak_bytes(work: Work) -> int:
    """The most that Python, NumPy and Numba held at once during `work`. Java's and C++'s memory is not seen."""
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def compare(name: str, ours: Work, peer: str = "", theirs: Work | None = None, target: float | None = None) -> Row:
    """Time `ours` and `theirs` in the same way. They take turns, so that a machine whose speed drifts slows both."""
    ours()  # compiles, so that no figure includes compilation
    turns = [(seconds(ours), seconds(theirs) if theirs else 0.0)]
    if theirs and max(turns[0]) < 1:
        turns += [(seconds(ours), seconds(theirs)) for _ in range(2)]
    own, other = (median(side) for side in zip(*turns, strict=True))
    return Row(name, own, peak_bytes(ours), peer, other or None, target=target)
