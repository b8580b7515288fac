"""What values an image holds, found a block at a time."""

import math
from collections.abc import Callable, Iterator
from typing import TypeVar

import numpy as np

from fijibridge.core.errors import InputError
from fijibridge.core.lazy import lazy
from fijibridge.core.spread import spread
from fijibridge.core.threads import spans
from fijibridge.images.planes import Planes

Result = TypeVar("Result")

_TASK_PIXELS = 2**22
_BLOCK_PIXELS = 2**18


class Survey:
    """The least and the largest value, and other facts on demand. Ignored pixels are left out."""

    def __init__(self, planes: Planes, ignore: float | None = None) -> None:
        self.planes, self.ignore = planes, ignore
        ranges = list(self._each(lambda block: (block.min().item(), block.max().item())))
        if any(math.isnan(low) for low, _ in ranges):
            raise InputError(f"{planes.image.name} holds NaN, which is neither object nor background; replace it.")
        self.low = min((low for low, _ in ranges), default=0)
        self.high = max((high for _, high in ranges), default=0)

    @lazy
    def two_valued(self) -> bool:
        """Whether there is nothing between `low` and `high`."""
        if self.low == self.high or (self.planes.dtype.kind != "f" and self.high - self.low == 1):
            return True
        count = np.count_nonzero
        return all(self._each(lambda block: count(block == self.low) + count(block == self.high) == block.size))

    @lazy
    def whole(self) -> bool:
        """Whether every value is a whole number that fits in 64 bits."""
        if self.planes.dtype.kind != "f":
            return True
        return max(-self.low, self.high) < 2**63 and all(self._each(lambda block: (np.rint(block) == block).all()))

    def _each(self, measure: Callable[[np.ndarray], Result]) -> Iterator[Result]:
        def task(span: slice) -> list[Result]:
            values = self.planes[span].reshape(-1)
            blocks = (values[start : start + _BLOCK_PIXELS] for start in range(0, values.size, _BLOCK_PIXELS))
            counted = blocks if self.ignore is None else (block[block != self.ignore] for block in blocks)
            return [measure(block) for block in counted if block.size]

        slices, pixels = self.planes.shape[0], math.prod(self.planes.shape)
        if pixels <= _TASK_PIXELS:
            return iter(task(slice(0, slices)))
        tasks = spans(slices, -(-pixels // _TASK_PIXELS))
        return (result for results in spread(task, tasks, "blocks", self.planes.in_memory) for result in results)
