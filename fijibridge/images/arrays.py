"""Paths, arrays and xarrays as images. A large array that is not in memory stays where it is."""

from typing import Any

import numpy as np

from fijibridge.core.errors import InputError
from fijibridge.core.paths import is_path
from fijibridge.images.attributes import calibration_along, named_axes
from fijibridge.images.image import Image, guess_axes
from fijibridge.images.paged import reading
from fijibridge.images.stored import pixels_of, stored_image


def as_image(source: Any, name: str = "the array") -> Image:
    """`source` as an Image, with no copy where it is an array already."""
    if isinstance(source, Image):
        return source
    if is_path(source):
        from fijibridge.images.files import read_image

        return read_image(source)
    if np.ma.is_masked(source):
        raise InputError(f"{name} is a masked array; pass its data, and what counts as `region`.")
    if hasattr(source, "coords") and hasattr(source, "shape"):
        return _labelled(source, name)
    if hasattr(source, "chunks") and hasattr(source, "shape"):
        with reading(name):
            return stored_image(source, name)
    data = as_array(source, name)
    axes = guess_axes(data.shape)
    return Image(pixels_of(data, axes, name), axes, name=name)


def as_array(source: Any, name: str) -> np.ndarray:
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
