"""A warp's result, from either engine, and its errors as ROIs."""

from __future__ import unicode_literals

from collections import namedtuple

from ij.gui import Roi
from ij.io import RoiEncoder
from ij.plugin.filter import ThresholdToSelection
from ij.process import ByteProcessor
from java.awt import Color
from java.io import BufferedOutputStream, FileOutputStream
from java.util.zip import ZipEntry, ZipOutputStream

# Each type's name, flag and colour, as in fijibridge.warping.types.
TYPES = [
    ("merge", 1, 0xD55E00),
    ("split", 2, 0x0072B2),
    ("object_addition", 16, 0xF0E442),
    ("object_deletion", 8, 0xCC79A7),
    ("hole_addition", 4, 0x56B4E9),
    ("hole_deletion", 32, 0x009E73),
    ("geometric", 64, 0xE69F00),
]
RADIUS = 20  # within which TWS's types look for a split

_COLOURS = {name: Color(colour) for name, _, colour in TYPES}
_MARK = "fijibridge"

# `counts` is by type. `warped` and `types` are lists of 8-bit planes: 0 or 255, and flags.
Warp = namedtuple("Warp", "error pixels counts warped types errors")

# `slice` counts from 0. `offsets` are the pixels within the box, row by row. `objects` names labels or ROIs.
Error = namedtuple("Error", "type slice left top width height offsets objects")


def error_rois(errors, like):
    """One ROI an error, named by its number and type, and placed on its slice of the image `like`."""
    depth, is_stack, tracer = like.getNSlices(), like.getStackSize() > 1, ThresholdToSelection()
    is_hyperstack = depth > 1 and like.getNFrames() > 1
    rois = []
    for number, (kind, index, left, top, width, height, offsets, objects) in enumerate(errors, 1):
        if len(offsets) == width * height:
            roi = Roi(left, top, width, height)
        else:
            inside = ByteProcessor(width, height)
            pixels = inside.getPixels()
            for offset in offsets:
                pixels[offset] = 1
            inside.setThreshold(1.0, 1.0, ByteProcessor.NO_LUT_UPDATE)
            roi = tracer.convert(inside)
            roi.setLocation(left, top)
        roi.setName("%04d-%s%s" % (number, kind, objects and " (%s)" % objects))
        roi.setStrokeColor(_COLOURS[kind])
        roi.setProperty(_MARK, "error")
        if is_hyperstack:
            roi.setPosition(0, index % depth + 1, index // depth + 1)
        elif is_stack:
            roi.setPosition(index + 1)
        rois.append(roi)
    return rois


def is_error_roi(roi):
    return roi.getProperty(_MARK) is not None


def save_rois(rois, path):
    """Write a RoiSet.zip. The ROI Manager can do that only in a window."""
    archive, used = ZipOutputStream(BufferedOutputStream(FileOutputStream(path))), set()
    try:
        for number, roi in enumerate(rois, 1):
            name = (roi.getName() or "ROI").replace("/", "_").replace("\\", "_")
            while name in used:
                name = "%s-%d" % (name, number)
            used.add(name)
            archive.putNextEntry(ZipEntry(name + ".roi"))
            archive.write(RoiEncoder.saveAsByteArray(roi))
    finally:
        archive.close()
