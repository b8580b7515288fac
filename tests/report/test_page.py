"""The page in a real browser, with real clicks and keys."""

import io
import re
import shutil

import numpy as np
import pytest
import tifffile
from PIL import Image
from roifile import ImagejRoi, roiwrite

import fijibridge as fb
from fijibridge.report import page_overlay
from fijibridge.report.page import warp_page
from fijibridge.warping.types import COLOURS

MARKUP = "</script><img src=x onerror=alert(1)>"
FILE_MARKUP = "<img src=x onerror=alert(1)>$^$"  # a file's name has no slash
ROWS = "[role=rowgroup] > [role=row]"
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if path is None:
        pytest.skip("no Chromium is on the PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def visit(browser):
    """Opens a page. Any request for another file, error, dialog or breach of its policy fails the test."""
    tab, faults = browser.new_page(viewport={"width": 1280, "height": 1100}, offline=True), []
    tab.on("pageerror", faults.append)
    tab.on("console", lambda message: faults.append(message.text))
    tab.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))

    def open_page(path):
        tab.on("request", lambda sent: sent.url.startswith(("data:", path.as_uri())) or faults.append(sent.url))
        tab.goto(path.as_uri())
        return tab

    yield open_page
    tab.close()
    assert not faults


@pytest.fixture
def report(cli, visit, tmp_path):
    """Runs a command on paths or arrays, and opens its page."""

    def run(command, *arguments, status=0):
        arguments = list(arguments)
        for place, argument in enumerate(arguments):
            if isinstance(argument, np.ndarray):
                arguments[place] = tmp_path / f"input{place}.npy"
                np.save(arguments[place], argument)
        done = cli(command, *arguments, "--report", tmp_path / "page.html")
        assert done.exit_code == status, done.output
        return visit(tmp_path / "page.html")

    return run


def drawn():
    """Two bars a slice. Slice 1 has a cut, slice 2 a speck, and slice 3 a bridge that is 3 pixels wide."""
    reference = np.zeros((4, 200, 300), bool)
    reference[:, 20:40, 20:280] = reference[:, 45:65, 20:280] = True
    proposal = reference.copy()
    proposal[3, 40:45, 249:252] = proposal[2, 150, 30] = True
    proposal[1, 45:65, 100] = False
    return reference, proposal


def specks(side):
    """An object added at every fourth pixel of every fourth row."""
    reference = np.zeros((side + 8, side), bool)
    reference[-4:] = True
    proposal = reference.copy()
    proposal[:side:4, ::4] = True
    return reference, proposal


def cells(tab, column):
    return tab.locator(f"{ROWS} > :nth-child({column})").all_text_contents()


def tables(tab):
    return tab.eval_on_selector_all("tr", "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))")


def where(tab):
    """The slice, y, x and zoom that the page states, once it has drawn."""
    tab.wait_for_selector("#view[aria-busy=false]")
    return [int(number) for number in re.findall(r"\d+", tab.text_content("#where"))[:4]]


def central_colour(tab):
    where(tab)
    shot = Image.open(io.BytesIO(tab.locator("#view").screenshot())).convert("RGB")
    return "#" + bytes(shot.getpixel((shot.width // 2, shot.height // 2))).hex().upper()


def test_a_warps_page_has_the_scores_the_readings_and_a_plot(report, tmp_path):
    tab = report("warp", *drawn())
    assert {("pixels left", "5"), ("merge", "1", "3"), ("split", "1", "1")} <= set(map(tuple, tables(tab)))
    assert dict(tables(tab)[:2])["proposal"].startswith(f"{tmp_path / 'input1.npy'}: ")
    assert tab.eval_on_selector_all("img", "all => all.map(image => image.naturalWidth > 500)") == [True]
    assert tab.locator(".left-out").count() == 0


def test_a_click_on_a_row_goes_to_its_slice_and_zooms_to_it(report):
    tab = report("warp", *drawn())
    fitted = where(tab)[3]
    for name, slice_, x in [("split", 1, 100), ("object addition", 2, 30), ("merge", 3, 250)]:
        tab.locator(ROWS, has_text=name).click()
        assert central_colour(tab) == COLOURS[name.replace(" ", "_")]
        assert (tab.input_value("#slice"), where(tab)[2]) == (str(slice_), x)
        assert where(tab)[3] > 4 * fitted


def test_the_slider_zoom_pan_and_a_click_on_a_marker(report):
    tab = report("warp", *drawn())
    assert where(tab)[:3] == [3, 100, 150]  # the slice of the largest error
    tab.locator("#slice").click(position={"x": 2, "y": 8})
    assert where(tab)[0] == 0
    tab.keyboard.press("ArrowRight")
    tab.keyboard.press("ArrowRight")
    box = tab.locator("#view").bounding_box()
    scale, x, y = box["width"] / 300, box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    tab.mouse.move(x, y)
    tab.mouse.down()
    tab.mouse.move(x + 40.5 * scale, y - 20.5 * scale, steps=3)
    tab.mouse.up()
    assert where(tab)[:3] == [2, 120, 109]
    before = tab.text_content("#where")
    tab.mouse.wheel(0, -400)
    tab.locator("#where", has_not_text=before).wait_for()
    assert where(tab)[3] == pytest.approx(100 * scale * np.e, abs=1)
    tab.click("#fit")
    where(tab)
    tab.mouse.click(x + (30.5 - 150) * scale, y + (150.5 - 100) * scale)
    assert "object addition" in tab.text_content("[aria-selected=true]")


def test_the_keyboard_alone_filters_selects_and_moves(report):
    tab = report("warp", *drawn())

    def press(*keys):
        for key in keys:
            tab.keyboard.press(key)

    def tab_to(selector):
        for _ in range(30):
            press("Tab")
            if tab.locator(f"{selector}:focus").count():
                return
        pytest.fail(f"Tab does not reach {selector}")

    tab_to("#view")
    zoom = where(tab)[3]
    press("PageUp", "+", "ArrowRight")
    assert where(tab)[0] == 2 and where(tab)[2] > 150 and where(tab)[3] == pytest.approx(1.5 * zoom, abs=2)
    tab_to("[name=type]")
    press("ArrowDown")
    assert cells(tab, 2) == ["merge"]
    press("ArrowUp")
    tab_to("#errors")
    press("ArrowDown", "End")
    assert where(tab)[:3] == [2, 150, 30]
    press("Tab", "Enter")
    assert cells(tab, 1) == ["3", "2", "1"]


def test_the_worst_merges_come_first(report):
    reference = np.zeros((60, 100), bool)
    reference[5:25, 2:98] = reference[26:46, 2:98] = True
    reference[:, [30, 31, 60, 61]] = False
    proposal = reference.copy()
    proposal[25, 10:13] = proposal[25, 40:52] = proposal[25, 70] = proposal[52:58, 5:50] = True
    tab = report("warp", reference, proposal)
    tab.check("[value=merge]")
    assert cells(tab, 3) == ["12", "3", "1"]
    tab.click("#errors >> text=pixels")
    assert cells(tab, 3) == ["1", "3", "12"]


def test_only_the_rows_in_view_are_drawn(report):
    tab = report("warp", *specks(440))
    assert tab.get_attribute("#errors", "aria-rowcount") == str(110**2 + 1)
    tab.locator("#errors").press("End")
    assert cells(tab, 1)[-1] == "12100" and len(cells(tab, 1)) < 40
    assert where(tab)[1:3] == [436, 436]
    assert central_colour(tab) == COLOURS["object_addition"]


def test_a_volume(report):
    reference = np.zeros((12, 30, 40), bool)
    reference[1:11, 5:25, 5:35] = True
    proposal = reference.copy()
    proposal[7, 10, 20] = False
    tab = report("warp", reference, proposal, "--volume")
    tab.locator(ROWS, has_text="cavity addition").click()
    assert where(tab)[:3] == [7, 10, 20]
    assert central_colour(tab) == COLOURS["cavity_addition"]


def test_no_errors(report):
    tab = report("warp", *[drawn()[0][0]] * 2)
    tab.locator("#errors").press("ArrowDown")
    assert cells(tab, 1) == [] and not tab.is_visible("#slice")
    assert central_colour(tab) == "#FFFFFF"


def test_what_the_limits_leave_out_is_said(report, monkeypatch):
    monkeypatch.setattr(page_overlay, "MAX_SLICES", 1)
    monkeypatch.setattr(page_overlay, "MAX_SIDE", 100)
    tab = report("warp", *drawn())
    notes = " ".join(tab.locator(".left-out").all_text_contents())
    assert "1 of 4 slices" in notes and "reduced 3 times" in notes
    tab.locator(ROWS, has_text="merge").click()
    assert central_colour(tab) == COLOURS["merge"]
    tab.locator(ROWS, has_text="split").click()
    assert where(tab)[0] == 1 and "left out" in tab.text_content("#where")


def test_names_of_files_and_rois_stay_text(report, tmp_path):
    square = np.array([[2, 2], [12, 2], [12, 12], [2, 12]])
    rois = [ImagejRoi.frompoints(np.add(square, [x, 0]), name=name) for x, name in [(0, MARKUP), (20, "b")]]
    roiwrite(tmp_path / "rois.zip", rois, name=["0.roi", "1.roi"])
    proposal = np.zeros((20, 40), np.uint8)
    proposal[2:12, 2:32] = 255
    tifffile.imwrite(tmp_path / f"{FILE_MARKUP}.tif", proposal)
    tab = report("warp", tmp_path / "rois.zip", tmp_path / f"{FILE_MARKUP}.tif")
    assert cells(tab, 6) == [f"{MARKUP} | b"]
    assert FILE_MARKUP in dict(tables(tab)[:2])["proposal"]
    assert tab.locator("[onerror]").count() == 0


def test_a_sweeps_page_shows_its_best_threshold(report):
    reference = drawn()[0]
    probability = np.where(reference, 0.7, 0.2).astype(np.float32)
    probability[1, 40:45, 250], probability[2, 150, 30], probability[3, 45:65, 100] = 0.4, 0.9, 0.6
    tab = report("sweep", reference, probability, "--thresholds", "0.3,0.5,0.65")
    assert tab.text_content("h2").startswith("Errors at threshold 0.5,")
    assert cells(tab, 2) == ["object addition"]
    assert [row[0] for row in tables(tab) if row[0].startswith("0.")] == ["0.3", "0.5", "0.65"]
    assert tab.locator("img").count() == 3


def test_a_sweep_that_does_not_warp_says_why_it_has_no_overlay(report):
    reference = drawn()[0][0]
    tab = report("sweep", reference, reference * 0.5 + 0.25, "-m", "dice")
    assert tab.locator("canvas").count() == 0 and "There is no overlay" in tab.text_content("main")


def test_a_batchs_page(report, tmp_path):
    reference, lines = np.arange(20).reshape(1, 20) < 10, ["name,method,reference,proposal"]
    np.save(tmp_path / "reference.npy", reference)
    for length in (10, 9, 6, 0):
        np.save(tmp_path / f"{length}.npy", np.arange(20).reshape(1, 20) < length)
        lines += [f"n{length},{MARKUP},reference.npy,{length}.npy", f"n{length},plain,reference.npy,10.npy"]
    (tmp_path / "pairs.csv").write_text("\n".join([*lines, f"{MARKUP},plain,reference.npy,absent.npy"]))
    tab = report("batch", tmp_path / "pairs.csv", "-m", "dice,hausdorff", status=1)
    assert tab.locator("caption").count() == 3  # the summary, the comparisons and the failure
    assert ["dice", MARKUP, "plain", "4"] in [row[:4] for row in tables(tab)]
    assert [MARKUP, "plain"] in [row[:2] for row in tables(tab)]
    tab.fill("#find", "ONERROR")
    tab.click("#rows >> text=dice")
    assert cells(tab, 3) == ["1", f"{18 / 19:.6g}", "0.75", "0"] and cells(tab, 2) == [MARKUP] * 4
    tab.click("#rows >> text=hausdorff")
    assert cells(tab, 4) == ["inf", "4", "1", "0"]
    assert tab.locator("[onerror]").count() == 0


def test_a_batch_with_no_row_lists_its_failed_and_unpaired_files(report, tmp_path):
    for name in ("references/a.png", "proposals/a.png", f"proposals/{FILE_MARKUP}\udcff.png"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("no image")
    tab = report("batch", tmp_path / "references", tmp_path / "proposals", status=1)
    assert tab.locator("caption").all_text_contents() == ["Unpaired", "Failed"]
    assert FILE_MARKUP in tab.text_content("main")


def test_the_isbi_stack(isbi, visit, tmp_path):
    result = fb.warping_error(*isbi)
    (tmp_path / "page.html").write_text(warp_page(result, {}), encoding="utf-8")
    tab = visit(tmp_path / "page.html")
    worst = max((row for row in result.errors if row.type == "merge"), key=lambda row: row.pixels)
    tab.check("[value=merge]")
    assert tab.get_attribute("#errors", "aria-rowcount") == str(result.counts["merge"] + 1)
    tab.locator(ROWS).first.click()
    z, y, x, _ = where(tab)
    assert z == worst.slice and worst.top <= y <= worst.bottom and worst.left <= x <= worst.right
