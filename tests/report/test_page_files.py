"""What the page holds, and how it is written. These need no browser."""

import base64
import io

import numpy as np
import pytest
import tifffile
from PIL import Image

import fijibridge as fb
from fijibridge.report import page_overlay
from tests.report.test_page import drawn, specks


@pytest.fixture
def inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, image in zip(("a.tif", "b.tif"), drawn(), strict=True):
        tifffile.imwrite(name, image * np.uint8(255), imagej=True, metadata={"axes": "ZYX"})
    return "a.tif", "b.tif"


def files(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_specks_crowd_out_no_merge(monkeypatch):
    monkeypatch.setattr(page_overlay, "MAX_ERRORS", 10)
    reference, proposal = specks(40)
    reference[-4:, 20] = proposal[-3:, 20] = False
    proposal[20, :3] = True
    overlay = page_overlay.overlay_of(fb.warping_error(reference, proposal), "")
    assert overlay.data["errors"]["type"] == ["object addition"] * 9 + ["merge"]
    assert overlay.data["errors"]["pixels"][0] == 3
    assert "10 of 101 errors" in overlay.notes[0]


def test_the_limit_on_pixels_keeps_the_slices_with_errors(monkeypatch):
    monkeypatch.setattr(page_overlay, "MAX_PIXELS", 3 * 200 * 300)
    overlay = page_overlay.overlay_of(fb.warping_error(*drawn()), "")
    assert list(overlay.data["slices"]) == [1, 2, 3] and "3 of 4 slices" in overlay.notes[0]
    png = Image.open(io.BytesIO(base64.b64decode(overlay.data["slices"][3].partition(",")[2]))).convert("RGB")
    _, merged = np.nonzero((np.asarray(png) == (0xD5, 0x5E, 0x00)).all(axis=2))
    assert png.size == (300, 200) and merged.tolist() == [249, 250, 251]


@pytest.mark.parametrize(("command", "table"), [("warp", "errors.csv"), ("sweep", "sweep.csv")])
def test_out_and_report_together(cli_json, inputs, tmp_path, command, table):
    cli_json(command, *inputs, "--out", "out", "--report", "out/page.html")
    assert {"out/page.html", f"out/{table}"} <= files(tmp_path).keys()


@pytest.mark.parametrize("command", ["warp", "sweep"])
@pytest.mark.parametrize(
    ("out", "report"),
    [("out", "a.tif/page.html"), ("a.tif/out", "old.html"), ("out", "link.html"), ("out", "b.tif"), ("x.html",) * 2],
)
def test_a_failure_writes_nothing_and_spares_the_inputs(cli, inputs, tmp_path, command, out, report):
    (tmp_path / "old.html").write_text("an earlier page")
    (tmp_path / "link.html").hardlink_to(tmp_path / "b.tif")
    before = files(tmp_path)
    quick = ["-m", "dice", "--thresholds", "0.5"] if command == "sweep" else []
    done = cli(command, *inputs, *quick, "--out", out, "--report", report)
    assert done.exit_code == 2 and files(tmp_path) == before


@pytest.mark.parametrize("report", ["pairs.html", "c.html"])
def test_a_batchs_page_spares_its_table_and_its_images(cli, inputs, tmp_path, report):
    (tmp_path / "c.html").write_bytes((tmp_path / "b.tif").read_bytes())
    (tmp_path / "pairs.html").write_text("reference,proposal\na.tif,c.html\n")
    before = files(tmp_path)
    done = cli("batch", "pairs.html", "-m", "dice", "--report", report)
    assert done.exit_code == 2 and "overwrite an input" in done.output and files(tmp_path) == before


def test_a_table_spares_the_file_of_a_named_dataset(cli, inputs, tmp_path):
    with pytest.importorskip("h5py").File("data.h5", "w") as file:
        file["truth"], file["guess"] = (image.astype(np.uint8) for image in drawn())
    before = files(tmp_path)
    done = cli("sweep", "data.h5:/truth", "data.h5:/guess", "-m", "dice", "--thresholds", "0.5", "--csv", "data.h5")
    assert done.exit_code == 2 and "overwrite an input" in done.output and files(tmp_path) == before


@pytest.mark.parametrize(("table", "out"), [("old.csv", "a.tif/out"), ("out/metrics.png", "out")])
def test_a_sweep_writes_its_table_and_its_folder_or_neither(cli, inputs, tmp_path, table, out):
    (tmp_path / "old.csv").write_text("an earlier table")
    before = files(tmp_path)
    done = cli("sweep", *inputs, "-m", "dice", "--thresholds", "0.5", "--csv", table, "--out", out)
    assert done.exit_code == 2 and files(tmp_path) == before


def test_a_sweeps_table_may_be_the_one_in_its_folder(cli_json, inputs, tmp_path):
    cli_json("sweep", *inputs, "-m", "dice", "--thresholds", "0.5", "--csv", "out/sweep.csv", "--out", "out")
    assert (tmp_path / "out/sweep.csv").read_text().startswith("threshold,dice")
