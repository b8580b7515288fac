"""Arrays to and from ImageJ, a whole plane at a time."""

from typing import Any

import numpy as np

from fijibridge.core.errors import InputError
from fijibridge.fiji.calls import java_errors
from fijibridge.fiji.jvm import java_class
from fijibridge.images.attributes import calibration_along
from fijibridge.images.image import Calibration, Image, check_size, guess_axes

# Java has no unsigned types, so ImageJ keeps the same bits in signed ones.
_IN_JAVA = {"uint8": ("Byte", np.int8), "uint16": ("Short", np.int16), "float32": ("Float", np.float32)}
_FROM_JAVA = {"int8": np.uint8, "int16": np.uint16}
_IMGLIB_AXES = {"X": "X", "Y": "Y", "Z": "Z", "Time": "T", "Channel": "C"}


def to_processor(plane: np.ndarray) -> Any:
    """A copy of a 2D array as an ImageProcessor of its type: uint8, uint16, float32, or bool as 0 and 255."""
    if plane.dtype == bool:
        plane = plane * np.uint8(255)
    if plane.dtype.name not in _IN_JAVA:
        raise InputError(f"ImageJ has no {plane.dtype} images; convert the array to uint8, uint16 or float32.")
    kind, signed = _IN_JAVA[plane.dtype.name]
    processor = java_class(f"ij.process.{kind}Processor")
    import jpype

    flat = np.ascontiguousarray(plane, plane.dtype.newbyteorder("=")).reshape(-1).view(signed)
    with java_errors():
        return processor(plane.shape[1], plane.shape[0], jpype.JArray(getattr(jpype, f"J{kind}"))(flat), None)


def from_processor(processor: Any) -> np.ndarray:
    """A read-only copy of an ImageProcessor's stored values. RGB comes packed in int32."""
    flat = np.asarray(memoryview(processor.getPixels()))
    return flat.view(_FROM_JAVA.get(flat.dtype.name, flat.dtype)).reshape(processor.getHeight(), processor.getWidth())


def array_to_imageplus(array: np.ndarray, title: str = "") -> Any:
    """A copy of an image, or of a stack with the slices first, in the types of `to_processor`."""
    planes = array.reshape(-1, *(1, *array.shape)[-2:])
    stack = java_class("ij.ImageStack")(planes.shape[2], planes.shape[1])
    for plane in planes:
        stack.addSlice(None, to_processor(plane))
    return java_class("ij.ImagePlus")(title, stack)


def imageplus_to_array(image: Any) -> np.ndarray:
    """A copy of an ImagePlus's stored values, as planes x rows x columns."""
    count, current = image.getStackSize(), image.getCurrentSlice() - 1
    with java_errors():
        shown = from_processor(image.getProcessor())  # an edit to this plane may not have reached the stack yet
        planes = np.empty((count, *shown.shape), shown.dtype)
        for index in range(count):
            planes[index] = shown if index == current else from_processor(image.getStack().getProcessor(index + 1))
    return planes


def from_java(source: Any) -> Image:
    """A copy of an ``ImagePlus``, ``ImageProcessor``, ``Dataset`` or ``ImgPlus``, read as its saved file would be."""
    names = {str(base.class_.getName()) for base in type(source).__mro__ if hasattr(base, "class_")}
    if "ij.ImagePlus" in names:
        return _from_imageplus(source)
    if "ij.process.ImageProcessor" in names:
        return _from_imageplus(java_class("ij.ImagePlus")("the ImageProcessor", source.duplicate()))
    if "net.imagej.Dataset" in names:
        return _from_imgplus(source.getImgPlus(), source.isRGBMerged())
    if "net.imagej.ImgPlus" in names:
        return _from_imgplus(source, False)
    raise InputError(f"A {source.getClass().getName()} is not an image; pass an ImagePlus or a Dataset.")


def _from_imageplus(image: Any) -> Image:
    name = str(image.getTitle()) or "the ImagePlus"
    if image.getProcessor() is None:
        raise InputError(f"{name} has no pixels; it may have been closed.")
    width, height, channels, slices, frames = image.getDimensions()
    check_size(name, (frames, slices, channels, height, width), "TZCYX")
    lengths = {axis: length for axis, length in zip("TZC", (frames, slices, channels), strict=True) if length > 1}
    data, axes = imageplus_to_array(image).reshape(*lengths.values(), height, width), "".join(lengths) + "YX"
    scale = image.getCalibration()
    if data.dtype == np.int32:
        data, axes = np.stack([(data >> shift).astype(np.uint8) for shift in (16, 8, 0)], axis=-1), axes + "S"
    elif scale.isSigned16Bit():
        data = (data ^ np.uint16(0x8000)).view(np.int16)
    labels = [image.getStack().getSliceLabel(number + 1) for number in range(lengths.get("C", 0))]
    channel_names = tuple(str(label or "").partition("\n")[0] for label in labels)
    return Image(
        data,
        axes,
        Calibration.of(
            [abs(scale.pixelDepth), scale.pixelHeight, scale.pixelWidth],
            [str(unit) for unit in (scale.getZUnit(), scale.getYUnit(), scale.getXUnit())],
        ),
        name,
        channel_names if len(set(channel_names)) == channels else (),
        bool(image.getProcessor().isInvertedLut()),
    )


def _from_imgplus(image: Any, is_rgb: bool) -> Image:
    name = str(image.getName() or "the Dataset")
    java_axes = [image.axis(number) for number in reversed(range(image.numDimensions()))]
    axes = "".join(_IMGLIB_AXES.get(str(axis.type().getLabel()), "Q") for axis in java_axes)
    shape = tuple(reversed(image.dimensionsAsLongArray()))
    if axes.count("X") != 1 or axes.count("Y") != 1:
        axes = guess_axes(shape)  # as for the plain array that it was made from
    elif axes == "QQYX":
        axes = guess_axes((*shape[:2], 1, 1))
    check_size(name, shape, axes)
    spatial = [java_axes[axes.index(axis)] if axis in axes else None for axis in "ZYX"]
    steps = [1 if axis is None else abs(axis.averageScale(0, 1)) for axis in spatial]
    calibration = calibration_along("ZYX", steps, [axis and str(axis.unit() or "") for axis in spatial])
    data = _imglib_values(image, shape)
    if data.dtype == np.uint16 and data.min() == 0x8000:
        raise InputError(f"{name} looks like signed 16-bit, whose offset a Dataset loses; pass the ImagePlus or file.")
    return Image(data, axes.replace("C", "S") if is_rgb else axes, calibration, name)


def _imglib_values(image: Any, shape: tuple[int, ...]) -> np.ndarray:
    import jpype

    pixel = image.firstElement()
    if not isinstance(pixel, java_class("net.imglib2.type.numeric.RealType")):
        raise InputError(f"{image.getName()} holds {pixel.getClass().getSimpleName()} values, not pixels.")
    bits, whole = pixel.getBitsPerPixel(), isinstance(pixel, java_class("net.imglib2.type.numeric.IntegerType"))
    size, unsigned = next((size for size in (1, 2, 4) if bits <= 8 * size), 8), whole and pixel.getMinValue() >= 0
    kind = {1: "Byte", 2: "Short", 4: "Int", 8: "Long"}[size] if whole else {4: "Float", 8: "Double"}[size]
    factory = getattr(
        java_class("net.imglib2.img.array.ArrayImgs"), f"unsigned{kind}s" if unsigned else f"{kind.lower()}s"
    )
    with java_errors():
        flat = factory(jpype.JArray(jpype.JLong)(shape[::-1]))
        source = java_class("net.imglib2.view.Views").zeroMin(image)
        java_class("net.imglib2.converter.RealTypeConverters").copyFromTo(source, flat)
        values = np.asarray(memoryview(flat.update(None).getCurrentStorageArray())).reshape(shape)
    return values.astype(bool) if bits == 1 else values.view(f"u{size}") if unsigned else values
