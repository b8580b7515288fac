"""Reading PNG and the other formats of Pillow, with no palette applied."""

import warnings
from pathlib import Path

import numpy as np
import PIL.Image
import PIL.ImageSequence

from fijibridge.core.errors import InputError
from fijibridge.images.image import MAX_SLICE_PIXELS, Image, check_size

# Pillow's own limit is below ordinary microscopy mosaics, and has no setting for a single call.
if PIL.Image.MAX_IMAGE_PIXELS is not None:
    PIL.Image.MAX_IMAGE_PIXELS = max(PIL.Image.MAX_IMAGE_PIXELS, MAX_SLICE_PIXELS)


def read_picture(path: Path) -> Image:
    try:
        with warnings.catch_warnings(action="ignore", category=PIL.Image.DecompressionBombWarning):
            picture = PIL.Image.open(path)
    except PIL.Image.DecompressionBombError as error:
        raise InputError(f"{path} claims more pixels than the limit of {MAX_SLICE_PIXELS:,} a slice.") from error
    with picture:
        check_size(str(path), (picture.height, picture.width), "YX")
        inverting = picture.mode == "P" and (picture.getpalette() or [0])[:3] == [255, 255, 255]
        frames = _frames(path, picture)
    axes = "YXS"[: frames[0].ndim]
    if len(frames) == 1:
        return Image(frames[0], axes, name=str(path), inverting_lut=inverting)
    return Image(np.stack(frames), "Q" + axes, name=str(path), inverting_lut=inverting)


def _frames(path: Path, picture: PIL.Image.Image) -> list[np.ndarray]:
    if picture.format == "PNG":
        with path.open("rb") as file:
            bits, colour_type = file.read(26)[24:]
        if bits == 16 and colour_type:  # Pillow would keep only the high byte
            from imagecodecs import png_decode

            return [png_decode(path.read_bytes())]
        with PIL.Image.open(path) as checked:  # decoding alone skips the checksums
            checked.verify()
    if picture.format == "GIF" and getattr(picture, "n_frames", 1) > 1:  # each frame has a palette of its own
        return [np.asarray(frame.convert("RGB")) for frame in PIL.ImageSequence.Iterator(picture)]
    return [np.asarray(frame) for frame in PIL.ImageSequence.Iterator(picture)]
