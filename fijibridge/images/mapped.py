"""Memory-mapped arrays that do not fill the memory as they are read."""

import mmap
from typing import Any

import numpy as np


class MappedArray:
    """Any view of a `numpy.memmap`. Indexing copies, and then hands the file's pages back to the system."""

    def __init__(self, view: np.ndarray) -> None:
        self.view, self.shape, self.dtype = view, view.shape, view.dtype
        self._whole: Any = whole_map(view)

    def __getitem__(self, index: Any) -> np.ndarray:
        block = np.array(self.view[index])
        if hasattr(mmap, "MADV_DONTNEED"):
            self._whole.base.madvise(mmap.MADV_DONTNEED)
        return block

    def __reduce__(self) -> tuple[Any, ...]:
        view, whole = self.view, self._whole
        offset = whole.offset + view.ctypes.data - whole.ctypes.data
        return _map_again, (whole.filename, view.shape, view.dtype, offset, view.strides)


def whole_map(array: Any) -> np.memmap | None:
    """The map of which `array` is a view. Not a copy-on-write one, which would lose its changes on release."""
    while isinstance(array, np.ndarray) and not isinstance(array.base, mmap.mmap):
        array = array.base
    return array if isinstance(array, np.memmap) and array.mode != "c" else None


def _map_again(
    path: str, shape: tuple[int, ...], dtype: np.dtype, offset: int, strides: tuple[int, ...]
) -> MappedArray:
    return MappedArray(np.ndarray(shape, dtype, np.memmap(path, mode="r"), offset, strides))
