"""Reading an image from a file, or from a folder of slices."""

from dataclasses import replace
from importlib import import_module
from pathlib import Path

import numpy as np

from fijibridge.core.atomic import PathLike
from fijibridge.core.errors import InputError
from fijibridge.images.image import Image, check_size, guess_axes
from fijibridge.images.paged import PagedArray, reading, stays_on_disk

_TIFF_SUFFIXES = {".tif", ".tiff", ".btf", ".tf8"}
_TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")


def read_image(path: PathLike) -> Image:
    """Read the stored values of an image, with its axes and calibration. No LUT is applied.

    Parameters
    ----------
    path
        A TIFF (ImageJ, OME, BigTIFF, compressed), anything that Pillow reads, a ``.npy`` file, or a folder of slices.

    Returns
    -------
    Image
        ``numpy.asarray`` of it gives the pixels. A large stack stays on disk until then.
    """
    path = Path(path)
    with reading(str(path)):
        if path.is_dir():
            return _read_folder(path)
        with path.open("rb") as file:
            signature = file.read(6)
        if not signature:
            raise InputError(f"{path} is empty.")
        if signature == b"\x93NUMPY":
            return _read_npy(path)
        if signature.startswith(_TIFF_SIGNATURES):
            return import_module("fijibridge.images.tiff").read_tiff(path)
        return import_module("fijibridge.images.pictures").read_picture(path)


def image_files(folder: PathLike) -> list[Path]:
    """The image files in a folder, in natural order: 2 comes before 10. Hidden files are left out."""
    import PIL.Image
    from natsort import natsorted, ns

    readable = {suffix for suffix, kind in PIL.Image.registered_extensions().items() if kind in PIL.Image.OPEN}
    suffixes = (readable | _TIFF_SUFFIXES | {".npy"}) - {".h5", ".hdf", ".eps", ".ps"}
    with reading(str(folder)):
        files = [file for file in Path(folder).iterdir() if file.suffix.lower() in suffixes and file.name[0] != "."]
    return natsorted(sorted(files), key=lambda file: file.stem, alg=ns.IGNORECASE)


def _read_npy(path: Path) -> Image:
    mapped = np.load(path, mmap_mode="r")
    axes = guess_axes(mapped.shape)
    check_size(str(path), mapped.shape, axes)
    page_axis = max(axes.find("Y"), 0)
    if not (mapped.flags.c_contiguous and stays_on_disk(mapped.shape, mapped.dtype, page_axis)):
        return Image(np.array(mapped), axes, name=str(path))
    shape, dtype, offset = mapped.shape, mapped.dtype, mapped.offset
    size = mapped[(0,) * page_axis].size

    def read_page(number: int) -> np.ndarray:
        return np.fromfile(path, dtype, size, offset=offset + number * size * dtype.itemsize)

    return Image(PagedArray(str(path), shape, dtype, page_axis, read_page), axes, name=str(path))


def _read_folder(folder: Path) -> Image:
    files = image_files(folder)
    if not files:
        raise InputError(f"{folder} holds no images.")
    first = read_image(files[0])

    def read_page(number: int) -> np.ndarray:
        image = read_image(files[number]) if number else first
        if (image.shape, image.data.dtype) != (first.shape, first.data.dtype):
            raise InputError(
                f"The slices in {folder} differ: {files[0].name} is {first.shape} {first.data.dtype}, "
                f"but {files[number].name} is {image.shape} {image.data.dtype}."
            )
        return np.asarray(image)

    slices = PagedArray(str(folder), (len(files), *first.shape), first.data.dtype, 1, read_page)
    return replace(first, data=slices.loaded_if_small(), axes="Q" + first.axes, name=str(folder))
