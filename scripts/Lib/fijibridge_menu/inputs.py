"""From a dialog's answers to the images to score."""

from __future__ import unicode_literals

from collections import namedtuple

from ij import IJ, WindowManager
from ij.gui import GenericDialog
from ij.plugin.frame import RoiManager
from ij.process import ByteProcessor
from java.io import File

from fijibridge_menu import planes
from fijibridge_menu.errors import is_error_roi
from fijibridge_menu.running import HEADLESS, Cancelled, Refusal

ROI_MANAGER = "ROI Manager"

_KINDS = ("binary", "probability", "labels", "raw")
_MOST_CLASSES = 100  # in TWS
_TWS_COLOURS = [0xFF0000, 0x4FFF82]  # of its first two classes

# `image` has one channel. It is None for `rois`, which are a list or a file's path. `options` are the package's.
Source = namedtuple("Source", "title image rois options")
Pair = namedtuple("Pair", "reference proposal region")


def script_module(parameters):
    """The SciJava module that runs the script whose ``globals()`` these are."""
    return parameters["org.scijava.script.ScriptModule"]


def record_empty_boxes(parameters):
    """The recorder leaves out inputs that are None, and a macro that lacks one opens the dialog again."""
    module = script_module(parameters)
    for item in module.getInfo().inputs():
        empty = {"String": "", "File": File("")}.get(item.getType().getSimpleName())
        if module.getInput(item.getName()) is None and empty is not None:
            module.setInput(item.getName(), empty)


def choose_pair(parameters):
    """The reference, the proposal and the region that a script's parameters name."""
    record_empty_boxes(parameters)
    proposal = _chosen(parameters, "proposal")
    reference = _manager_rois() if parameters["use_roi_manager"] else _chosen(parameters, "reference")
    if isinstance(proposal, Source):
        raise Refusal("The proposal must be an image, not ROIs.")
    if isinstance(reference, Source):
        first = reference
    else:
        files = [stated_file(parameters[role + "_file"]) for role in ("reference", "proposal")]
        twice = files[0].getCanonicalPath() == files[1].getCanonicalPath() if all(files) else reference is proposal
        if twice and (
            proposal.getNChannels() == 1 or _answer(parameters, "reference") == _answer(parameters, "proposal")
        ):
            raise Refusal("%s is both the reference and the proposal; choose two images." % proposal.getTitle())
        first = as_source(reference, object_options(reference, "reference", parameters))
    second = as_source(proposal, object_options(proposal, "proposal", parameters))
    return Pair(first, second, _area("region", parameters))


def choose_limits(parameters):
    """The mask and the largest shrink that a script's parameters name."""
    if parameters["max_shrink"] < 0:
        raise Refusal("The largest shrink is a number of pixels, or 0 for no limit.")
    return _area("mask", parameters), parameters["max_shrink"]


def _area(role, parameters):
    """A region or a mask: an open image's title, a file, "ROI Manager" or "selection". None for no answer."""
    answer = (parameters[role] or "").strip()
    if not answer:
        return None
    if answer.lower() == ROI_MANAGER.lower():
        return _manager_rois()
    if answer.lower() == "selection":
        return _selection([parameters[one] for one in ("reference", "proposal") if parameters[one] is not None])
    image = WindowManager.getImage(answer)
    if image is None and not File(answer).isFile():
        raise Refusal("The %s, %s, is neither an open image nor a file." % (role, answer))
    image = image or _opened(File(answer))
    if isinstance(image, Source):
        return image
    if image.getNChannels() > 1:
        raise Refusal("The %s, %s, has several channels; split them and name one." % (role, answer))
    return as_source(image, {})


def as_source(image, options):
    others = {name: value for name, value in options.items() if name != "channel"}
    return Source(image.getTitle(), planes.channel_of(image, options.get("channel", 0) + 1), None, others)


def stated_file(answer):
    """A `#@ File` parameter, or None if its box was left empty."""
    return answer if answer is not None and answer.getPath().strip() else None


def open_image(file):
    if not file.isFile():
        raise Refusal("There is no file %s." % file.getPath())
    redirected = IJ.redirectingErrorMessages()
    IJ.redirectErrorMessages(True)
    try:
        image = IJ.openImage(file.getPath())
    finally:
        IJ.redirectErrorMessages(redirected)
    if image is None:
        raise Refusal("ImageJ cannot open %s as an image." % file.getPath())
    return image


def object_options(image, role, parameters, may_lack_class=False):
    """The package's options for the answer to "Object in the reference" or "... proposal". Asks if it must."""
    answer, names = _answer(parameters, role), _channel_names(image)
    if not answer and (names or _is_classified(image)):
        answer = _ask(image, role, names or class_names(image), parameters)
    if not answer:
        return {}
    if not names and answer in _KINDS:
        return {"kind": answer}
    if not names and answer in ("low", "high"):
        return {"invert": answer == "low"}
    classes = [name.lower() for name in names or class_names(image, may_lack_class)]
    numbers = ["%d" % number for number in range(1, len(classes) + 1)]
    for spellings in (classes, numbers):
        if answer in spellings:
            return {"channel" if names else "foreground": spellings.index(answer)}
    choices = "a class from 1 to %d" % len(classes) if classes else "low, high, " + ", ".join(_KINDS)
    raise Refusal("'Object in the %s' cannot be '%s' for %s; it takes %s." % (role, answer, image.getTitle(), choices))


def _answer(parameters, role):
    return (parameters[role + "_class"] or "").strip().lower()


def _ask(image, role, names, parameters):
    if HEADLESS:
        listed = ", ".join("%d (%s)" % pair for pair in enumerate(names, 1))
        raise Refusal("%s has the classes %s; say which is the object in %s_class." % (image.getTitle(), listed, role))
    dialog = GenericDialog("Fiji Bridge")
    dialog.addMessage("Which class of %s is the object?" % image.getTitle())
    dialog.addChoice("Class", names, names[0])
    dialog.showDialog()
    if dialog.wasCanceled():
        raise Cancelled()
    answer = "%d" % (dialog.getChoices()[0].getSelectedIndex() + 1)  # getNextChoice would record a second option
    script_module(parameters).setInput(role + "_class", answer)  # for the macro recorder
    return answer


def _channel_names(image):
    numbers = range(1, image.getNChannels() + 1)
    labels = [(image.getStack().getSliceLabel(number) or "").split("\n")[0] for number in numbers]
    if len(labels) == 1:
        return []
    return labels if all(labels) and len(set(labels)) == len(labels) else ["channel %d" % number for number in numbers]


def _is_classified(image):
    lut = image.getProcessor().getLut() if image.getBitDepth() == 8 else None
    in_tws_colours = lut is not None and [lut.getRGB(value) & 0xFFFFFF for value in (0, 1)] == _TWS_COLOURS
    return (in_tws_colours or image.getTitle().startswith("Classified image")) and bool(class_names(image))


def class_names(image, may_lack_class=False):
    """TWS's default names, up to the highest class in the image. Empty unless the values could be classes."""
    highest = 1
    for index in range(image.getStackSize()):
        values = planes.stored_values(image, index)
        if values is None or not planes.same(values, values.convertToByte(False).convertToFloat()):
            return []
        highest = max(highest, int(values.getStats().max))
    count = 0 if highest >= _MOST_CLASSES else _MOST_CLASSES if may_lack_class else highest + 1
    return ["class %d" % number for number in range(1, count + 1)]


def _chosen(parameters, role):
    file = stated_file(parameters[role + "_file"])
    if file is None and parameters[role] is None:
        raise Refusal("There is no %s; open it first, or name its file." % role)
    return parameters[role] if file is None else _opened(file)


def _opened(file):
    if file.isFile() and file.getName().lower().endswith((".zip", ".roi")):
        return Source(file.getName(), None, file.getAbsolutePath(), {})
    return open_image(file)


def _manager_rois():
    manager = None if HEADLESS else RoiManager.getInstance()
    rois = [roi for roi in (manager.getRoisAsArray() if manager else []) if roi.isArea() and not is_error_roi(roi)]
    if not rois:
        raise Refusal("The ROI Manager holds no area ROI of yours; outline each object and press T.")
    return Source(ROI_MANAGER, None, rois, {})


def _selection(images):
    for image in images:
        roi = image.getRoi()
        if roi is not None and roi.isArea() and not is_error_roi(roi):
            inside = ByteProcessor(image.getWidth(), image.getHeight())
            inside.setValue(1)
            inside.fill(roi)
            return Source("selection", planes.stack_image("selection", [inside], image), None, {})
    raise Refusal("Neither the reference nor the proposal has an area selection.")
