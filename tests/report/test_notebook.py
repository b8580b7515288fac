"""Results as IPython's own formatter shows them."""

import base64
import io
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

import fijibridge as fb

formatters = pytest.importorskip("IPython.core.formatters")

NAME = "<b onclick=alert(1)>$^$"
REFERENCE = np.tile([1, 1, 1, 0, 1, 1, 1, 0], (8, 1)).astype(bool)
PROPOSAL = np.where(REFERENCE, 0.8, 0.1)
PROPOSAL[4, 3] = 0.6  # a bridge: one merge, and a Dice of 96 / 97


def shown(result):
    """The rows of the tables, and the pictures."""
    formats, _ = formatters.DisplayFormatter().format(result)
    assert formats["text/plain"].startswith(type(result).__name__)
    page = ElementTree.fromstring(formats["text/html"])
    assert {element.tag for element in page.iter()}.isdisjoint({"script", "style", "b"})
    rows = [[cell.text for cell in row] for row in page.iter("tr")]
    pngs = (base64.b64decode(image.get("src").partition(",")[2]) for image in page.iter("img"))
    return rows, [Image.open(io.BytesIO(png)) for png in pngs]


@pytest.mark.parametrize(
    ("function", "options", "start"),
    [
        (fb.warping_error, {}, ["merge", "1", "1"]),
        (fb.evaluate, {"metrics": ["dice", "hausdorff"]}, ["dice", f"{96 / 97:.6g}"]),
        (fb.isbi_scores, {}, ["min_split_merge_error", "0"]),
        (fb.sweep, {"thresholds": [0.5, 0.7], "metrics": ["dice"]}, ["dice", "0.7", "1"]),
    ],
)
def test_a_result_is_a_table_and_a_picture(tmp_path, function, options, start):
    np.save(tmp_path / f"{NAME}.npy", PROPOSAL)
    rows, (picture,) = shown(function(REFERENCE, tmp_path / f"{NAME}.npy", **options))
    assert start in [row[: len(start)] for row in rows]
    assert NAME in dict(rows[:2])["proposal"]
    assert picture.width > 300 and len(picture.getcolors(2**24)) > 2


@pytest.mark.filterwarnings("error")
def test_a_batch_with_names_that_a_plot_cannot_draw(tmp_path):
    for name, image in {"references": REFERENCE, "proposals": PROPOSAL}.items():
        (tmp_path / name).mkdir()
        np.save(tmp_path / name / "a.npy", image)
    methods = dict.fromkeys([NAME, "細胞"], tmp_path / "proposals")
    rows, pictures = shown(fb.batch(tmp_path / "references", methods, "dice"))
    assert ["a", NAME, f"{96 / 97:.6g}"] in rows and ["method no. 2", "細胞"] in rows and len(pictures) == 1
