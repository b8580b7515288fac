"""Arrays whose values are stored elsewhere: loaded if they are small, and else read by slices."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from fijibridge.core.errors import InputError
from fijibridge.images.attributes import describe
from fijibridge.images.chunked import ChunkedArray
from fijibridge.images.image import Image, Sliceable, check_size
from fijibridge.images.mapped import MappedArray, whole_map
from fijibridge.images.paged import Reopenable, is_large, reading


def stored_image(source: Any, name: str) -> Image:
    """An HDF5 dataset, a Zarr array or a Dask array, with what its attributes say."""
    if not all(isinstance(length, int) for length in source.shape):
        raise InputError(f"The shape of {name} is not known; call compute_chunk_sizes() on it first.")
    names = getattr(getattr(source, "metadata", None), "dimension_names", None) or ()
    axes, calibration = describe(source.shape, getattr(source, "attrs", {}), names)
    data = pixels_of(source, axes, name)
    if isinstance(data, ChunkedArray) and hasattr(source, "file"):
        data = Reopenable(data, name, partial(_open_dataset, Path(source.file.filename).absolute(), source.name))
    return Image(data, axes, calibration, name)


def pixels_of(source: Any, axes: str, name: str) -> Sliceable:
    """`source` as a NumPy array or, if it is a large stack that is not in memory, as one that is read by slices."""
    check_size(name, source.shape, axes)
    in_memory = isinstance(source, np.ndarray)
    if len(source.shape) < 3 or not is_large(source.shape, source.dtype):
        with reading(name):
            return np.asarray(source)
    if in_memory:
        return source if whole_map(source) is None else MappedArray(source)
    return ChunkedArray(name, source, axes, source.chunks or _stored_chunks(source))


def _stored_chunks(source: Any) -> list[int] | None:
    """The chunks of the file from which an xarray reads."""
    stored: Mapping[Any, Any] = getattr(source, "encoding", {}).get("preferred_chunks", {})
    return [stored.get(dimension, 1) for dimension in source.dims] if stored else None


def _open_dataset(path: Path, inside: str) -> Sliceable:
    import h5py

    return stored_image(h5py.File(path, "r")[inside], f"{path}:{inside}").data
