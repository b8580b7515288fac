"""Paths, arrays and xarrays as images."""

import os
from typing import Any

import numpy as np

from fijibridge.core.errors import InputError
from fijibridge.images.image import Calibration, Image, check_size, guess_axes

_DIMENSIONS = {
    **dict.fromkeys(["x", "col", "column"], "X"),
    **dict.fromkeys(["y", "row"], "Y"),
    **dict.fromkeys(["z", "pln", "plane", "slice"], "Z"),
    **dict.fromkeys(["t", "time", "frame"], "T"),
    **dict.fromkeys(["c", "ch", "channel"], "C"),
}


def as_image(source: Any, name: str = "the array") -> Image:
    """`source` as an Image, with no copy where it is an array already."""
    if isinstance(source, Image):
        return source
    if isinstance(source, str | os.PathLike):
        from fijibridge.images.files import read_image

        return read_image(source)
    if np.ma.is_masked(source):
        raise InputError(f"{name} is a masked array; pass its data, and what counts as `region`.")
    try:
        data = np.asarray(source)
    except (ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"{name} is not an image: {error}") from error
    if not data.shape:
        raise InputError(f"{name} is not an image but {type(source).__name__}; pass a path or an array.")
    image = (
        _labelled(source, data, name) if hasattr(source, "coords") else Image(data, guess_axes(data.shape), name=name)
    )
    check_size(name, image.shape, image.axes)
    return image


def _labelled(source: Any, data: np.ndarray, name: str) -> Image:
    axes = "".join(_DIMENSIONS.get(str(dimension).lower(), "Q") for dimension in source.dims)
    if axes.count("X") != 1 or axes.count("Y") != 1:
        return Image(data, guess_axes(data.shape), name=name)
    places = {axis: source.coords[dim] for axis, dim in zip(axes, source.dims, strict=True) if dim in source.coords}
    ticks = [np.asarray(places.get(axis, ())) for axis in "ZYX"]
    steps = [abs(tick[1] - tick[0]) if tick.size > 1 and tick.dtype.kind in "fi" else 1 for tick in ticks]
    unit = places["X"].attrs.get("units") if "X" in places else None
    calibration = Calibration.of(steps, [unit or ("pixel" if steps == [1, 1, 1] else "unit")] * 3)
    channels = np.asarray(places.get("C", ()))
    return Image(data, axes, calibration, name, tuple(map(str, channels)) if channels.dtype.kind in "UO" else ())
