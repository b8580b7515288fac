"""Stored pixel values with their axes and calibration."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np


class Sliceable(Protocol):
    """A NumPy array, or one on disk that gives NumPy arrays when indexed with integers and slices."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    @property
    def dtype(self) -> np.dtype: ...

    def __getitem__(self, index: Any, /) -> Any: ...


@dataclass(frozen=True)
class Calibration:
    """The size of a voxel along z, y and x."""

    spacing: tuple[float, float, float] = (1.0, 1.0, 1.0)
    unit: str = "pixel"


@dataclass(frozen=True)
class Image:
    """An image as it is stored: no LUT is applied and nothing is scaled.

    `axes` has one letter an axis: X, Y, Z, T, C for channels and S for colour samples.
    """

    data: Sliceable
    axes: str
    calibration: Calibration = Calibration()
    name: str = "array"
    channel_names: tuple[str, ...] = ()
    inverting_lut: bool = False
    label_names: Mapping[int, str] = field(default_factory=dict)  # for labels drawn from ROIs

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.data.shape)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self.data[(slice(None),) * len(self.axes)], dtype=dtype, copy=copy)

    def __repr__(self) -> str:
        return f"Image({self.name!r}, {self.axes} {self.shape}, {self.data.dtype}, {self.calibration})"
