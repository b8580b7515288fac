"""Saves random ROIs of every kind, and ImageJ's own masks of them. Arguments: a folder, a seed, ROIs of each kind.

tests/data/imagej-rois holds its RoiSet.zip and masks.zip for the seed 0 and 6 of each kind.
"""

import math
import random
import sys

import jarray
from ij import IJ
from ij.gui import EllipseRoi, OvalRoi, PolygonRoi, Roi, RotatedRectRoi, ShapeRoi
from ij.io import FileSaver, RoiDecoder, RoiEncoder
from ij.plugin.filter import ThresholdToSelection
from ij.process import ByteProcessor
from java.awt.geom import Ellipse2D, Path2D
from java.io import FileOutputStream
from java.util.zip import ZipEntry, ZipOutputStream

WIDTH, HEIGHT = 96, 80


def box(number=random.randint):
    return [number(-5, 60), number(-5, 50), number(7, 50), number(7, 50)]


def polygon(kind, number=random.randint, spread=40):
    count = random.randint(3, 12)
    axes = [[number(middle - spread - 5, middle + spread) for _ in range(count)] for middle in (48, 40)]
    code = "i" if number == random.randint else "f"
    return PolygonRoi(jarray.array(axes[0], code), jarray.array(axes[1], code), count, kind)


def spline(number):
    roi = polygon(Roi.POLYGON, number, random.choice([10, 40]))
    roi.fitSpline()
    return roi


def thresholded():
    image = ByteProcessor(WIDTH, HEIGHT)
    image.setValue(255)
    for _ in range(12):
        image.fill(OvalRoi(*box()))
        image.invert()
    image.setThreshold(255, 255, image.NO_LUT_UPDATE)
    return ThresholdToSelection().convert(image)


def traced():
    image = ByteProcessor(WIDTH, HEIGHT)
    image.setValue(255)
    image.fill(OvalRoi(*box()))
    image.setThreshold(255, 255, image.NO_LUT_UPDATE)
    return ThresholdToSelection().convert(image)


def quadratic():
    path = Path2D.Float()
    path.moveTo(10, 10)
    for _ in range(3):
        path.quadTo(*[random.uniform(0, 80) for _ in range(4)])
    path.closePath()
    return ShapeRoi(path)


def axis():
    x, y, angle = random.uniform(30, 60), random.uniform(30, 50), random.uniform(0, 7)
    return [x, y, x + 35 * math.cos(angle), y + 35 * math.sin(angle)]


KINDS = [
    ("rectangle", lambda: Roi(*box())),
    ("subpixel_rectangle", lambda: Roi(*box(random.uniform))),
    ("rounded", lambda: Roi(*box() + [random.randint(1, 60)])),
    ("oval", lambda: OvalRoi(*box())),
    ("subpixel_oval", lambda: OvalRoi(*box(random.uniform))),
    ("ellipse", lambda: EllipseRoi(*axis() + [random.uniform(0.1, 1)])),
    ("rotated_rectangle", lambda: RotatedRectRoi(*axis() + [random.uniform(3, 30)])),
    ("polygon", lambda: polygon(Roi.POLYGON)),
    ("subpixel_polygon", lambda: polygon(Roi.POLYGON, random.uniform)),
    ("half_pixel_polygon", lambda: polygon(Roi.POLYGON, lambda low, high: random.randint(2 * low, 2 * high) / 2.0)),
    ("freehand", lambda: polygon(Roi.FREEROI)),
    ("traced", traced),
    ("spline", lambda: spline(random.randint)),
    ("subpixel_spline", lambda: spline(random.uniform)),
    ("thresholded", thresholded),
    ("composite", lambda: ShapeRoi(OvalRoi(*box())).xor(ShapeRoi(polygon(Roi.POLYGON, random.uniform)))),
    ("composite_rounded", lambda: ShapeRoi(Roi(*box() + [20])).xor(ShapeRoi(OvalRoi(*box())))),
    ("cubic", lambda: ShapeRoi(Ellipse2D.Double(*box(random.uniform)))),
    ("quadratic", quadratic),
]

folder, seed, each = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
random.seed(seed)
masks = IJ.createImage("masks", "8-bit black", WIDTH, HEIGHT, each * len(KINDS))
archive = ZipOutputStream(FileOutputStream(folder + "/RoiSet.zip"))
for number in range(1, masks.getStackSize() + 1):
    kind, make = KINDS[(number - 1) // each]
    roi = make()
    roi.setName("%s-%d" % (kind, number))
    roi.setPosition(*[number] if number % 2 else [1, number, 1])
    saved = RoiEncoder.saveAsByteArray(roi)
    archive.putNextEntry(ZipEntry(roi.getName() + ".roi"))
    archive.write(saved)
    mask = masks.getStack().getProcessor(number)
    mask.setValue(255)
    mask.fill(RoiDecoder.openFromByteArray(saved))
archive.close()
FileSaver(masks).saveAsZip(folder + "/masks.zip")
