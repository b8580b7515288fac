"""Paths, arrays and xarrays as images. A large array that is not in memory stays where it is."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from fijibridge.core.errors import InputError
from fijibridge.images.attributes import calibration_along, describe, named_axes
from fijibridge.images.chunked import ChunkedArray
from fijibridge.images.image import Image, Sliceable, check_size, guess_axes
from fijibridge.images.mapped import MappedArray, whole_map
from fijibridge.images.paged import Reopenable, is_large, reading


def as_image(source: Any, name: str = "the array") -> Image:
    """`source` as an Image, with no copy where it is an array already."""
    if isinstance(source, Image):
        return source
    if isinstance(source, str | os.PathLike):
        from fijibridge.images.files import read_image

        return read_image(source)
    if np.ma.is_masked(source):
        raise InputError(f"{name} is a masked array; pass its data, and what counts as `region`.")
    if hasattr(source, "coords") and hasattr(source, "shape"):
        return _labelled(source, name)
    if hasattr(source, "chunks") and hasattr(source, "shape"):
        with reading(name):
            return stored_image(source, name)
    data = _in_memory(source, name)
    axes = guess_axes(data.shape)
    return Image(pixels_of(data, axes, name), axes, name=name)


def stored_image(source: Any, name: str) -> Image:
    """An HDF5 dataset, a Zarr array or a Dask array, with what its attributes say."""
    if not all(isinstance(length, int) for length in source.shape):
        raise InputError(f"The shape of {name} is not known; call compute_chunk_sizes() on it first.")
    names = getattr(getattr(source, "metadata", None), "dimension_names", None) or ()
    axes, calibration = describe(source.shape, getattr(source, "attrs", {}), names)
    data = pixels_of(source, axes, name)
    if isinstance(data, ChunkedArray) and hasattr(source, "file"):
        data = Reopenable(data, f"{source.file.filename}:{source.name}")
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


def _in_memory(source: Any, name: str) -> np.ndarray:
    try:
        data = np.asarray(source)
    except (ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"{name} is not an image: {error}") from error
    if not data.shape:
        raise InputError(f"{name} is not an image but {type(source).__name__}; pass a path or an array.")
    return data


def _labelled(source: Any, name: str) -> Image:
    values = np.asarray(source) if getattr(source, "_in_memory", True) else source.variable
    axes = named_axes(source.dims, len(source.shape))
    if axes is None:
        return Image(pixels_of(values, guess_axes(source.shape), name), guess_axes(source.shape), name=name)
    places = {axis: source.coords[dim] for axis, dim in zip(axes, source.dims, strict=True) if dim in source.coords}
    ticks = [np.asarray(places.get(axis, ())) for axis in "ZYX"]
    steps = [abs(tick[1] - tick[0]) if tick.size > 1 and tick.dtype.kind in "fi" else 1 for tick in ticks]
    units = [places[axis].attrs.get("units") if axis in places else None for axis in "ZYX"]
    calibration = calibration_along("ZYX", steps, units)
    channels = np.asarray(places.get("C", ()))
    channel_names = tuple(map(str, channels)) if channels.dtype.kind in "UO" else ()
    return Image(pixels_of(values, axes, name), axes, calibration, name, channel_names)
