"""HDF5, Zarr and Dask arrays, read a slice at a time with each chunk decoded once."""

import math
import sys
import threading
from bisect import bisect_right
from collections import deque
from collections.abc import Sequence
from itertools import accumulate, pairwise, product
from tempfile import TemporaryFile, gettempdir
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from fijibridge.core.errors import InputError
from fijibridge.images.image import Sliceable
from fijibridge.images.mapped import MappedArray
from fijibridge.images.paged import reading

MAX_SLAB_BYTES = 2**26  # a larger slab goes to a temporary file


class _Slab:
    """The decoded slices that share their chunks."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.data: Sliceable | None = None


class ChunkedArray:
    """Slices of `source`. Each thread holds on to the last slab that it used, and threads share their slabs.

    `chunks` has for each axis the chunks' length, or all their lengths.
    """

    def __init__(self, name: str, source: Any, axes: str, chunks: Sequence[Any] | None, in_worker: bool = False):
        self.shape, self.dtype = tuple(source.shape), np.dtype(source.dtype)
        self._name, self._source, self._axes, self._chunks, self._in_worker = name, source, axes, chunks, in_worker
        # Slices follow one another along the last axis that is neither in the plane nor a channel.
        stacked = [place for place, axis in enumerate(axes) if axis not in "YXCS" and self.shape[place] > 1]
        self._axis = stacked[-1] if stacked and chunks else None
        self._edges = [_edges(*axis) for axis in zip(chunks or self.shape, self.shape, strict=True)]
        self._slabs: WeakValueDictionary[str, _Slab] = WeakValueDictionary()
        self._newest: deque[_Slab] = deque(maxlen=2)  # for a thread that has fallen behind
        self._lock, self._thread = threading.Lock(), threading.local()

    def __getitem__(self, index: tuple[Any, ...]) -> np.ndarray:
        """`index` has an integer or a slice for every axis."""
        axis = self._axis
        whole_planes = all(isinstance(part, int) or part == slice(None) for part in index)
        if axis is None or not whole_planes or isinstance(index[axis], slice):
            return self._read(index)
        after = bisect_right(self._edges[axis], index[axis])
        start, stop = self._edges[axis][after - 1 : after + 1]
        if stop - start == 1:
            return self._read(index)
        box = [slice(part, part + 1) if isinstance(part, int) else slice(0, n) for part, n in zip(index, self.shape)]  # noqa: B905
        box[axis] = slice(start, stop)
        within = [0 if isinstance(part, int) else part for part in index]
        within[axis] = index[axis] - start
        return self._slab(tuple(box))[tuple(within)].copy()  # a view would keep the slab alive

    def __reduce__(self) -> tuple[Any, ...]:
        distributed = sys.modules.get("distributed")
        if distributed and hasattr(self._source, "__dask_graph__") and distributed.futures_of(self._source):
            raise InputError(f"{self._name} is persisted on a cluster; score it outside `fijibridge.cluster`.")
        return ChunkedArray, (self._name, self._source, self._axes, self._chunks, True)

    def _slab(self, box: tuple[slice, ...]) -> Sliceable:
        with self._lock:
            self._thread.slab = slab = self._slabs.setdefault(repr(box), _Slab())
        with slab.lock:
            if slab.data is None:
                self._newest.append(slab)
                shape = tuple(part.stop - part.start for part in box)
                small = math.prod(shape) * self.dtype.itemsize <= MAX_SLAB_BYTES
                slab.data = self._read(box) if small else self._spilled(box, shape)
            return slab.data

    def _spilled(self, box: tuple[slice, ...], shape: tuple[int, ...]) -> MappedArray:
        """The slab in a temporary file, decoded a row of chunks at a time."""
        size = math.prod(shape) * self.dtype.itemsize
        try:
            with TemporaryFile() as file:
                for start in range(0, size, 2**22):  # on a full disk, writing to a map would kill the process
                    file.write(bytes(min(2**22, size - start)))
                file.flush()
                spilled = MappedArray(np.memmap(file, self.dtype, "r+", shape=shape))
        except OSError as error:
            raise InputError(
                f"The chunks of {self._name} need {size / 1e9:.1f} GB in {gettempdir()}: {error.strerror}. "
                "Set TMPDIR to a larger disk."
            ) from error
        cuts = [
            [part.start, *(edge for edge in edges if part.start < edge < part.stop), part.stop]
            for part, edges in zip(box[:-1], self._edges, strict=False)
        ]
        for row in product(*map(pairwise, cuts)):
            here = (slice(start - part.start, stop - part.start) for (start, stop), part in zip(row, box, strict=False))
            spilled.view[tuple(here)] = self._read((*(slice(*ends) for ends in row), box[-1]))
            spilled.release()
        return spilled

    def _read(self, index: tuple[Any, ...]) -> np.ndarray:
        with reading(self._name):
            block = self._source[index]
            if self._in_worker and hasattr(block, "compute"):  # a task that waits for other tasks can starve them
                block = block.compute(scheduler="synchronous")
            return np.asarray(block)


def _edges(chunk: int | Sequence[int], length: int) -> list[int]:
    return [0, *accumulate(chunk)] if isinstance(chunk, Sequence) else [*range(0, length, chunk), length]
