"""Writing 8-bit TIFFs that ImageJ opens with their axes, calibration and colours."""

import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import tifffile

from fijibridge.images.image import Calibration


def write_tiff(
    path: Path,
    planes: Iterator[np.ndarray],
    shape: tuple[int, ...],
    axes: str,
    calibration: Calibration,
    lut: np.ndarray | None = None,
) -> None:
    """Write uint8 `planes` one by one. `shape` and `axes` are as `Planes` gives them, and `lut` is 256 x 3."""
    z, y, x = calibration.spacing
    if axes not in ("YX", "ZYX", "TYX", "TZYX"):
        shape, axes = (int(np.prod(shape[:-2])), *(1, *shape)[-2:]), "ZYX"
    metadata: dict[str, Any] = {"axes": axes}
    if calibration != Calibration():
        # ImageJ's header is ASCII, with Java's escapes for the rest.
        unit = "".join(char if " " <= char <= "~" else f"\\u{ord(char):04X}" for char in calibration.unit)
        metadata |= {"unit": unit, "spacing": z}
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*truncating ImageJ file")  # past 4 GB, as ImageJ itself does
        tifffile.imwrite(
            path,
            planes,
            shape=shape,
            dtype=np.uint8,
            imagej=True,
            resolution=(1 / x, 1 / y),
            metadata=metadata,
            colormap=None if lut is None else lut.T.astype(np.uint16) * 257,
        )
