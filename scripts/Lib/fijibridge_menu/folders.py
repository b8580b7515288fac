"""Two folders: what their files' object is and, for the TWS engine, which files pair."""

from __future__ import unicode_literals

from ij import IJ
from ij.util import StringSorter

from fijibridge_menu import inputs
from fijibridge_menu.running import Refusal, check_escape

_SUFFIXES = (".tif", ".tiff", ".png", ".gif", ".bmp", ".jpg", ".jpeg", ".pgm")


class Folder(object):
    """`options` are the package's, for the answer to "Object in the ..." as it applies to the first image."""

    def __init__(self, parameters, role):
        self.file = inputs.stated_file(parameters[role + "s"])
        if self.file is None or not self.file.isDirectory():
            raise Refusal("Choose a folder of %ss." % role)
        files = {file.getName(): file for file in self.file.listFiles() or [] if not file.getName().startswith(".")}
        self.files = [files[name] for name in StringSorter.sortNumerically(sorted(files))] if files else []
        self.images = [file for file in self.files if file.getName().lower().endswith(_SUFFIXES)]
        self.options = self._options(parameters, role)

    def _options(self, parameters, role):
        for file in self.images:
            check_escape()
            try:
                image = inputs.open_image(file)
            except Refusal:
                continue
            return inputs.object_options(image, role, parameters, may_lack_class=True)
        if (parameters[role + "_class"] or "").strip():
            raise Refusal("ImageJ opens no file in %s; choose the class with 'fijibridge batch'." % self.file.getPath())
        return {}

    def source(self, file):
        image = inputs.open_image(file)
        channels, channel = image.getNChannels(), self.options.get("channel")
        fits = channels == 1 if channel is None else channels > max(channel, 1)
        if not fits or ("foreground" in self.options and not inputs.class_names(image)):
            raise Refusal("%s has other channels or classes than its folder's first image." % file.getName())
        return inputs.as_source(image, self.options)


def choose_folders(parameters):
    inputs.record_empty_boxes(parameters)
    references, proposals = Folder(parameters, "reference"), Folder(parameters, "proposal")
    if references.file.getCanonicalPath() == proposals.file.getCanonicalPath():
        raise Refusal("%s holds both the references and the proposals; choose two folders." % proposals.file.getPath())
    return references, proposals


def score_pairs(references, proposals, score):
    """Rows of ``score(pair)`` for the images that share a name, and sentences on all other files."""
    first, second = _by_name(references), _by_name(proposals)
    paired = [file for file in references.images if len(first[_key(file)]) == len(second.get(_key(file), ())) == 1]
    if not paired:
        raise Refusal("No two images have the same name; rename them, or use the native engine, which pairs more.")
    rows, notes, used = [], [], set(paired)
    for number, file in enumerate(paired, 1):
        IJ.showStatus("Pair %d of %d (Esc cancels)" % (number, len(paired)))
        (partner,) = second[_key(file)]
        used.add(partner)
        try:
            scores = score(inputs.Pair(references.source(file), proposals.source(partner), None))
            rows.append([("name", _stem(file))] + scores)
        except Refusal as refusal:
            notes.append("%s failed: %s" % (_stem(file), refusal.args[0]))
    others = [file for file in references.files + proposals.files if file not in used]
    return rows, notes + ["%s is in no pair: it is not one of two images of one name" % one.getPath() for one in others]


def _stem(file):
    return file.getName().rpartition(".")[0]


def _key(file):
    return _stem(file).lower()


def _by_name(folder):
    files = {}
    for file in folder.images:
        files.setdefault(_key(file), []).append(file)
    return files
