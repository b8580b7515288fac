"""Showing results in windows, printing them when headless, and saving them if a folder is given."""

from __future__ import unicode_literals

import re
from collections import OrderedDict

import jarray
from ij import IJ, WindowManager
from ij.gui import Plot
from ij.io import FileSaver
from ij.measure import ResultsTable
from ij.plugin.frame import RoiManager
from ij.process import LUT, Blitter
from java.awt import Color, EventQueue
from java.io import File, IOException
from java.lang import String
from java.nio.file import Files, StandardCopyOption
from javax.imageio import ImageIO

from fijibridge_menu import planes
from fijibridge_menu.errors import TYPES, error_rois, is_error_roi, save_rois
from fijibridge_menu.inputs import stated_file
from fijibridge_menu.running import HEADLESS, Refusal, check_escape

_OBJECT_GREY = 0x404040
_LINE_COLOURS = [0x0072B2, 0xD55E00, 0x009E73, 0xCC79A7, 0xE69F00, 0x56B4E9, 0x000000, 0x999999]  # Okabe and Ito's


def describe(pair, engine, cells):
    """A row of `cells`, under the proposal's title, that also says what was scored and how."""
    region = "" if pair.region is None else pair.region.title
    made = [("engine", engine), ("reference", pair.reference.title), ("region", region)]
    return [("proposal", pair.proposal.title)] + cells + made


def warp_cells(warp):
    return [("error", warp.error), ("pixels", warp.pixels)] + [(name, warp.counts[name]) for name, _, _ in TYPES]


def differing_pixels(first, second):
    """Of two lists of 8-bit planes."""
    return sum(planes.count(planes.combined(one, other, Blitter.XOR)) for one, other in zip(first, second))


class Output(object):
    """Where the results for the image or folder `title` go. Saved files are named after it."""

    def __init__(self, title, folder):
        self.stem, self.folder = re.sub(r"\.[A-Za-z]{3,4}$", "", title), stated_file(folder)
        if self.folder is not None and not (self.folder.isDirectory() or self.folder.mkdirs()):
            raise Refusal("Cannot make the folder %s." % self.folder.getPath())

    def table(self, title, rows, collect=False, quiet=False):
        """With `collect`, the rows join those in the window of that title. A `quiet` table is never printed."""
        check_escape()
        self._save(title, "csv", lambda file: Files.write(file.toPath(), String(_csv(rows)).getBytes("UTF-8")))
        if not HEADLESS:
            _show_table(title, rows, collect)
        elif not quiet:
            IJ.log(_csv(rows).rstrip())

    def warp(self, warp, like):
        """The two images, the table of errors, and a ROI for each of them."""
        self._image("warped", planes.stack_image("", warp.warped, like))
        self._image("errors", _error_image(warp, like))
        self.table("Warping Errors", _error_rows(warp.errors), quiet=True)
        rois = error_rois(warp.errors, like)
        self._save("RoiSet", "zip", lambda file: save_rois(rois, file.getPath()))
        if not HEADLESS:
            _replace_error_rois(rois)

    def plot(self, rows):
        """Each metric against the threshold. They differ by powers of ten, so each is scaled to its largest value."""
        plot, legend = Plot("Threshold sweep of " + self.stem, "threshold", "share of the largest value"), []
        plot.setLineWidth(2)
        for number, (name, _) in enumerate(rows[0][1:]):
            points = [(row[0][1], dict(row)[name]) for row in rows if abs(dict(row)[name]) < float("inf")]
            if not points:
                continue
            largest = max(abs(value) for _, value in points)
            plot.setColor(Color(_LINE_COLOURS[number % len(_LINE_COLOURS)]))
            shares = jarray.array([value / (largest or 1) for _, value in points], b"d")
            plot.add("line", jarray.array([threshold for threshold, _ in points], b"d"), shares)
            legend.append("%s (largest %.3g)" % (name, largest))
        plot.setColor(Color.BLACK)
        plot.setLineWidth(1)
        plot.addLegend("\n".join(legend), "auto transparent")
        plot.setLimitsToFit(False)
        self._save("Threshold Sweep", "png", lambda file: ImageIO.write(plot.getImagePlus().bufferedImage, "png", file))
        if not HEADLESS:
            plot.show()

    def _image(self, name, image):
        self._save(name, "tif", lambda file: FileSaver(image).saveAsTiff(file.getPath()))
        image.setFileInfo(None)  # it names the unfinished file
        if not HEADLESS:
            image.setTitle(WindowManager.makeUniqueName("%s %s" % (self.stem, name)))
            image.show()

    def _save(self, name, suffix, write):
        """If there is a folder. A file gets its name only once it is whole."""
        if self.folder is None:
            return
        file = File(self.folder, re.sub(r'[\\/:*?"<>|]', "_", "%s - %s.%s" % (self.stem, name, suffix)))
        unfinished = File(self.folder, "." + file.getName())
        try:
            if write(unfinished) is False:
                raise IOException("ImageJ could not save it")
            Files.move(unfinished.toPath(), file.toPath(), StandardCopyOption.ATOMIC_MOVE)
        except IOException as error:
            raise Refusal("Cannot write %s: %s." % (file.getPath(), error.getMessage()))
        finally:
            unfinished.delete()


def _error_image(warp, like):
    """The types' flags, over the warped objects as 255."""
    shown = [planes.combined(*both + (Blitter.COPY_ZERO_TRANSPARENT,)) for both in zip(warp.warped, warp.types)]
    colours = dict([(flag, colour) for _, flag, colour in TYPES] + [(255, _OBJECT_GREY)])
    channels = [[colours.get(value, 0) >> shift & 255 for value in range(256)] for shift in (16, 8, 0)]
    image = planes.stack_image("", shown, like)
    image.setLut(LUT(*[jarray.array([(level ^ 128) - 128 for level in channel], b"b") for channel in channels]))
    return image


def _error_rows(errors):
    """Slices count from 1, as everywhere in ImageJ."""
    names = ["number", "type", "slice", "x", "y", "width", "height", "pixels"]
    names += ["objects"] * any(error.objects for error in errors)
    return [
        zip(names, (number, kind, index + 1, left, top, width, height, len(offsets), objects))
        for number, (kind, index, left, top, width, height, offsets, objects) in enumerate(errors, 1)
    ]


def _show_table(title, rows, collect):
    shown = ResultsTable.getResultsTable(title)
    if not rows and shown is None:
        return
    table = shown if collect and shown is not None else ResultsTable()
    table.setNaNEmptyCells(True)  # otherwise a metric that a row lacks would read 0
    table.setPrecision(6)
    for row in rows:
        table.incrementCounter()
        for name, value in row:
            table.addValue(name, float("nan") if value is None else value)
    table.show(title)


def _csv(rows):
    def cell(value):
        if hasattr(value, "real"):
            return repr(value) if isinstance(value, float) else "%d" % value
        # A spreadsheet would run text that starts like a formula.
        return '"%s"' % re.sub(r"^(?=[=+\-@\t\r])", "'", value or "").replace('"', '""')

    names = list(OrderedDict.fromkeys(name for row in rows for name, _ in row))
    lines = [names] + [[cells.get(name) for name in names] for cells in map(dict, rows)]
    return "".join(",".join(map(cell, line)) + "\n" for line in lines)


def _replace_error_rois(rois):
    """The last run's errors go; the user's own ROIs stay."""
    manager = RoiManager.getRoiManager() if rois else RoiManager.getInstance()
    if manager is None:
        return

    def replace():
        own = [roi for roi in manager.getRoisAsArray() if not is_error_roi(roi)]
        kept = len(own) == manager.getCount()
        if not kept:
            manager.reset()
        for roi in rois if kept else own + rois:
            manager.add(None, roi, -1)

    EventQueue.invokeAndWait(replace)
