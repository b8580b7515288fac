"""The commands in a whole Fiji with no CPython: the TWS engine, the menu, the dialog and macros."""

import shutil
import subprocess

import numpy as np
import pytest
import tifffile

import fijibridge as fb
from fijibridge.fiji.scripts import MENU, uninstall, write_zip
from tests.scripts.harness import QUICK_START, copy_of, java_command, read_rows

AS_TWS = "native with TWS numbers"


def assert_engines_agree(stock_fiji, tmp_path, **inputs):
    for engine in ("TWS", AS_TWS):
        assert not stock_fiji.run("Warping Error", engine=engine, folder=tmp_path / engine, **inputs)
    for name in ("warped.tif", "errors.tif", "Warping Errors.csv"):
        first, second = (next((tmp_path / engine).glob(f"* - {name}")).read_bytes() for engine in ("TWS", AS_TWS))
        assert first == second, name
    tws, native = stock_fiji.table("Warping Error")
    assert tws | {"engine": AS_TWS} == native
    return tws


@pytest.mark.parametrize("limits", [{}, {"threshold": 0.1}, {"max_shrink": 1}, {"max_shrink": 3, "threshold": 0.9}])
def test_an_8_bit_map_and_a_16_bit_reference(stock_fiji, cells, save, tmp_path, limits):
    pair = save("a.tif", cells[0].astype("u2") * 257), save("b.tif", np.rint(cells[1] * 255).astype("u1"))
    row = assert_engines_agree(stock_fiji, tmp_path, reference_file=pair[0], proposal_file=pair[1], **limits)
    expected = fb.warping_error(*pair, convention="tws", radius=20, **limits)
    assert {name: int(row[name]) for name in expected.counts} == expected.counts and expected.pixels


def test_a_reference_that_is_all_object(stock_fiji, save, tmp_path):
    cut = np.ones((7, 9), np.float32)
    cut[:, 4] = 0
    files = {"reference_file": save("a.tif", np.full((7, 9), 600, "u2")), "proposal_file": save("b.tif", cut)}
    assert assert_engines_agree(stock_fiji, tmp_path, **files)["split"] == "1"


def test_a_mask_and_rectangles_that_skip_a_slice(stock_fiji, files, save, tmp_path):
    region, mask = np.zeros((2, 3, 60, 72), np.uint8)
    region[0, 5:50, 3:60], region[2, 20:, :40], mask[:, 10:] = 1, 1, 255
    limits = {"region": save("region.tif", region), "mask": save("mask.tif", mask[0]), "max_shrink": 4}
    assert_engines_agree(stock_fiji, tmp_path, **files, **limits)


def test_tws_outputs_as_they_come(stock_fiji, samples, tmp_path):
    files = {"reference_file": samples / "tws_classified.tif", "proposal_file": samples / "tws_probability_2d.tif"}
    assert_engines_agree(stock_fiji, tmp_path, **files, reference_class="2", proposal_class="2")


def test_criteria_and_sweeps_equal_the_packages(stock_fiji, cells, save, tmp_path):
    reference = cells[0].copy()
    reference[1], reference[2, :, :36], reference[2, :, 36:] = 0, 255, 0  # no object, and one
    files = {"reference_file": save("a.tif", reference), "proposal_file": save("b.tif", cells[1])}
    assert not stock_fiji.run("Segmentation Criteria", **files, engine="TWS", metrics="all", folder=tmp_path)
    (row,) = read_rows(tmp_path / "b - Segmentation Criteria.csv")
    names = [name for name in row if name in fb.CRITERIA]
    expected = dict(fb.evaluate(*files.values(), names, convention="tws"))
    assert len(names) == 11 and {name: row[name] for name in names} == pytest.approx(expected, abs=1e-9)

    files["reference_file"] = save("a.tif", cells[0])
    assert not stock_fiji.run("Threshold Sweep", **files, engine="TWS", metrics="all", step=0.25, folder=tmp_path)
    sweep = fb.sweep(*cells, "0:1:0.25", names, convention="tws")
    assert read_rows(tmp_path / "b - Threshold Sweep.csv") == [pytest.approx(row, abs=1e-9) for row in sweep.rows]
    (best,) = read_rows(tmp_path / "b - Best Thresholds.csv")
    assert {name: best[name] for name in names} == sweep.best


def test_slices_weigh_by_their_rectangles_in_the_warping_error(stock_fiji, files, save, tmp_path):
    region = np.zeros((3, 60, 72), np.uint8)
    region[0, :20, :20], region[2] = 1, 1
    names = ["warping_error", "masked_warping_error"]
    inputs = {**files, "region": save("region.tif", region), "metrics": ",".join(names)}
    assert not stock_fiji.run("Segmentation Criteria", **inputs, engine="TWS", folder=tmp_path)
    (row,) = read_rows(tmp_path / "guess - Segmentation Criteria.csv")
    expected = dict(fb.evaluate(*files.values(), names, convention="tws", region=region))
    assert {name: row[name] for name in names} == pytest.approx(expected, abs=1e-9)


def test_compare_engines_and_the_users_results_table(stock_fiji, files):
    stock_fiji("results = ResultsTable.getResultsTable(); results.addValue('mine', 7); results.show('Results')")
    assert not stock_fiji.run("Compare Engines", **files)
    native, tws = stock_fiji.table("Compare Engines")
    assert native["pixels"] == tws["pixels"] != "0" and float(native["seconds"]) > 0
    assert tws["differing warped pixels"] == tws["differing type pixels"] == "0"
    assert stock_fiji("result = ResultsTable.getResultsTable().getValue('mine', 0)") == 7


def test_batch(stock_fiji, cells, save, tmp_path):
    for name, index in [("10", 0), ("2", 1), ("bad", 2)]:
        save(f"truth/{name}.tif", cells[0][index])
        save(f"maps/{name}.tif", cells[1][index, : 9 if name == "bad" else None])
    save("maps/lonely.tif", cells[1][0])
    save("truth/two.tif", cells[0][0])
    save("maps/two.tif", cells[1][:2], "CYX")
    folders = {"references": tmp_path / "truth", "proposals": tmp_path / "maps"}
    assert not stock_fiji.run("Batch Evaluate", **folders, engine="TWS", metrics="dice", folder=tmp_path)
    dice = fb.evaluate(*cells, "dice").per_slice["dice"]
    rows = read_rows(tmp_path / "maps - Batch Evaluate.csv")
    assert [(row["name"], row["dice"]) for row in rows] == [("2", dice[1]), ("10", dice[0])]
    log = stock_fiji("result = IJ.getLog()")
    assert "bad failed: The sizes differ" in log and "lonely.tif is in no pair" in log
    assert "two.tif has other channels" in log


def test_what_tws_cannot_do_goes_to_the_native_engine(stock_fiji, cells, files, save):
    crowd = save("crowd.tif", (np.indices((260, 260)).sum(axis=0) % 2).astype("u1"))
    labels = save("labels.tif", (np.indices((3, 60, 72))[2] // 9).astype("u1"))
    for inputs, message in [
        ({"reference_file": labels}, "neither binary nor"),
        ({"region": files["reference_file"]}, "not a rectangle"),
        ({"reference_file": crowd, "proposal_file": save("same.tif", tifffile.imread(crowd))}, "33800 objects"),
    ]:
        refusal = stock_fiji.run("Warping Error", engine="TWS", **files | inputs)
        assert message in refusal and "use the native engine" in refusal
    assert "but no hausdorff" in stock_fiji.run("Segmentation Criteria", **files, engine="TWS", metrics="hausdorff")

    negative = files | {"proposal_file": save("negative.tif", 1 - cells[1])}
    assert "looks like the negative" in stock_fiji.run("Warping Error", engine="TWS", **negative)
    assert not stock_fiji.run("Warping Error", engine="TWS", proposal_class="low", **negative)


def test_escape_stops_tws(stock_fiji, files):
    code = """
from java.lang import Thread

def press():
    while not [one for one in Thread.getAllStackTraces().values() if "trainableSegmentation" in repr(one)]:
        Thread.sleep(10)
    IJ.setKeyDown(27)

Thread(press).start()
result = run("Threshold Sweep", step=0.0001, engine="TWS", **files)
"""
    assert stock_fiji(code, files=files) is None and stock_fiji.table("Threshold Sweep") is None


DIALOGS = """
from ij.gui import GenericDialog
from ij.plugin.frame import Recorder
from java.awt import Window
from java.awt.event import ActionEvent
from java.lang import Thread
from javax.swing import JButton, JComboBox, JDialog

def eventually(find):
    for _ in range(1200):
        if find():
            return find()
        Thread.sleep(50)
    raise AssertionError(IJ.getLog())

def inside(component, kind):
    children = component.getComponents() if hasattr(component, "getComponents") else []
    return [component] * isinstance(component, kind) + [one for child in children for one in inside(child, kind)]

def dialog(kind):
    return eventually(lambda: [one for one in Window.getWindows() if isinstance(one, kind) and one.isShowing()])[0]

def press_ok():
    def choose():
        for box, title in zip(inside(form, JComboBox), titles):
            box.setSelectedIndex([title in "%s" % box.getItemAt(n) for n in range(box.getItemCount())].index(True))

    form = dialog(JDialog)
    EventQueue.invokeAndWait(choose)
    EventQueue.invokeAndWait([one for one in inside(form, JButton) if one.getText() == "OK"][0].doClick)
"""
RECORD = """
recorder = Recorder()
IJ.doCommand("Warping Error")
press_ok()
question = dialog(GenericDialog)
question.getChoices()[0].select(1)
question.actionPerformed(ActionEvent(question.getButtons()[0], 0, "OK"))
eventually(lambda: "Warping Error" in recorder.getText())
result = recorder.getText()
recorder.close()
"""


def test_the_dialog_is_recorded_and_the_macro_repeats_it(stock_fiji, cells, files, save):
    stock_fiji.show(files["reference_file"], save("two maps.tif", np.stack([1 - cells[1], cells[1]], axis=1), "ZCYX"))
    macro = stock_fiji(DIALOGS + RECORD, titles=["truth", "two maps"])
    assert "proposal_class=2" in macro and "folder=" in macro and macro.count("run(") == 1, macro
    stock_fiji("IJ.runMacro(macro)", macro=macro)
    assert [int(row["pixels"]) for row in stock_fiji.table("Warping Error")] == [fb.warping_error(*cells).pixels] * 2


def test_the_script_editor_runs_a_command(stock_fiji, files):
    code = """
from org.scijava.ui.swing.script import TextEditor

editor = TextEditor(context)
editor.setVisible(True)
editor.open(File(script))
eventually(lambda: "#@" in editor.getTextArea().getText())
EventQueue.invokeAndWait(editor.runText)
press_ok()
result = eventually(lambda: table("Warping Error"))
editor.dispose()
"""
    stock_fiji.show(*files.values())
    script = stock_fiji.folder / MENU / "Warping_Error.py"
    (row,) = stock_fiji(DIALOGS + code, script=script, titles=["truth", "guess"])
    assert int(row["pixels"]) == fb.warping_error(*files.values()).pixels


def test_the_zip_runs_from_a_headless_command_line(whole_fiji, files, tmp_path):
    fiji = copy_of(whole_fiji, tmp_path / "Fiji")
    uninstall(fiji)
    shutil.unpack_archive(write_zip(tmp_path / "commands.zip"), fiji)
    stated = ",".join(f'{name}="{path}"' for name, path in (files | {"folder": tmp_path}).items())
    arguments = ["net.imagej.Main", "--headless", "--run", fiji / MENU / "Warping_Error.py", stated]
    subprocess.run(java_command(fiji, *QUICK_START, *arguments), check=True, timeout=300)
    (row,) = read_rows(tmp_path / "guess - Warping Error.csv")
    assert (row["engine"], row["pixels"]) == ("TWS", fb.warping_error(*files.values()).pixels)
