"""Where two answers differ."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

TOLERANCE = 1e-12
_COUNTS = ("truePositives", "trueNegatives", "falsePositives", "falseNegatives")


def differences(ours: Any, theirs: Any, path: str = "", scale: float = 1) -> Iterator[str]:
    """The places, such as ``[2].fScore``, at which images or counts are unequal, or scores more than 1e-12 apart."""
    if isinstance(ours, dict) and isinstance(theirs, dict) and ours.keys() == theirs.keys():
        # TWS works some counts out from fractions: 7.000000000000001 is 7, and any two whole numbers still differ.
        pairs = min(sum(ours.get(name, 0) for name in _COUNTS), 0.1 / TOLERANCE)
        for name in ours:
            yield from differences(ours[name], theirs[name], f"{path}.{name}", max(pairs, 1) if name in _COUNTS else 1)
    elif isinstance(ours, list) and isinstance(theirs, list) and len(ours) == len(theirs):
        for index, (first, second) in enumerate(zip(ours, theirs, strict=True)):
            yield from differences(first, second, f"{path}[{index}]")
    elif not _same(ours, theirs, scale):
        yield path


def _same(ours: Any, theirs: Any, scale: float) -> bool:
    if isinstance(ours, np.ndarray) and isinstance(theirs, np.ndarray):
        return np.array_equal(ours, theirs)
    if isinstance(ours, int | float) and isinstance(theirs, int | float):
        close = math.isclose(ours, theirs, rel_tol=TOLERANCE, abs_tol=TOLERANCE * scale)
        return close or (math.isnan(ours) and math.isnan(theirs))
    return isinstance(ours, str | None) and type(ours) is type(theirs) and ours == theirs
