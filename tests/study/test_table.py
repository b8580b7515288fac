"""The study on a user's table of proposals."""

import csv
import json
import math
import statistics

import numpy as np
import pytest
import tifffile
from PIL import Image

import fijibridge as fb

# The reference's object is 20 pixels wide, so Hausdorff's distance is how far a width is from 20.
WIDTHS = {"thin": [19, 18, 17, 16, 15], "fat": [21, 22, 23, 24, 25, 50], "very fat": [23, 24, 25, 26, 27]}


def draw(path, width, **options):
    tifffile.imwrite(path, np.tile(np.uint8(255) * (np.arange(100) < width), (4, 1)), **options)


@pytest.fixture
def table(tmp_path):
    (tmp_path / "images").mkdir()
    for width in range(51):
        draw(tmp_path / f"images/{width}.tif", width)
    lines = [f"images/20.tif,images/{width}.tif,{name}" for name, widths in WIDTHS.items() for width in widths]
    (tmp_path / "table.csv").write_text("\n".join(["reference,proposal,class", *lines, ""]))
    return tmp_path / "table.csv"


def append(table, *lines):
    table.write_text(table.read_text() + "\n".join(lines), encoding="utf-8")


def column(rows, name):
    return [row[name] for row in rows]


def test_the_three_tables_and_the_verdict(table):
    study = fb.compare_criteria(table, "hausdorff")
    assert study.classes == tuple(WIDTHS)
    assert column(study.normality, "lambda") == pytest.approx([0.305123] * 3, abs=1e-6)
    assert column(study.normality, "result") == ["normal"] * 3
    assert [(row["n"], row["mean"], row["outliers"], row["ideal"]) for row in study.means] == [
        (5, 3, 0, 0),
        (5, 3, 1, 0),
        (5, 5, 0, 0),
    ]
    assert column(study.means, "standard_error") == pytest.approx([statistics.stdev(range(5)) / math.sqrt(5)] * 3)
    assert column(study.differences, "z") == pytest.approx([0, -2, -2])
    assert study.verdict[0]["not_separated"] == (("thin", "fat"),)
    assert "fails on thin vs fat" in study.text()
    assert repr(study) == "Study(0 of 1 criteria separate thin, fat, very fat; 16 rows, 0 failed)"


def test_plain_warping_is_not_offered_for_ranking(table):
    assert "use masked_warping_error" in fb.compare_criteria(table, "warping_error").text()
    assert "blank proposal" not in fb.compare_criteria(table, "masked_warping_error").text()


def test_a_score_ranks_its_highest_class_first(table):
    (verdict,) = fb.compare_criteria(table, "pixel_precision").verdict
    assert verdict["best_to_worst"] == ("thin", "fat", "very fat")
    assert verdict["separates_all"]


@pytest.mark.parametrize("separator", [";", "\t", " | "])
def test_any_separator_case_and_empty_rows(table, separator):
    clean = fb.compare_criteria(table)
    text = (
        table.read_text().replace("24.tif,fat", "24.tif,FAT ").replace("reference,proposal,c", "Reference,PROPOSAL,C")
    )
    text = text.replace("\n", "\r\n,,\r\n").replace(",", separator).replace("/", "\\")
    table.write_text("My study\r\n" + text, encoding="utf-8-sig")
    assert fb.compare_criteria(table).text() == clean.text()


def test_an_accent_typed_in_two_ways_is_one_class(table):
    append(table, "images/20.tif,images/9.tif,ras\u00e9", "images/20.tif,images/8.tif,RASE\u0301")
    assert fb.compare_criteria(table, "dice").classes == (*WIDTHS, "ras\u00e9")


def test_values_that_are_not_finite_are_counted_and_named(table, cli_json):
    append(table, "images/20.tif,images/0.tif,thin", *["images/21.tif,images/0.tif,blank"] * 2)
    study = cli_json("study", table, "-m", "hausdorff,mean_distance")
    assert column(study["means"], "infinite") == [1, 0, 0, 2, 0, 0, 0, 0]
    assert column(study["means"], "undefined") == [0, 0, 0, 0, 1, 0, 0, 2]
    assert column(study["means"], "mean")[:4] == [3, 3, 5, None]
    assert study["verdict"][0]["untested"] == [[name, "blank"] for name in WIDTHS]
    assert study["verdict"][0]["not_finite"] == 3
    assert "hausdorff in blank: the tests leave out 2 infinite." in study["notes"]
    assert "Rows that repeat the files of an earlier row, and count again: 4." in study["notes"]
    assert "The proposals were read as binary (19)." in study["notes"]


def test_files_are_written_although_some_rows_fail(table, cli, tmp_path):
    odd = "=$\\frac{$"
    append(table, "images/20.tif,absent.tif,fat", *[f"images/20.tif,images/0.tif,{odd}"] * 2)
    result = cli("study", table, "-m", "hausdorff,dice", "-o", tmp_path / "out")
    assert result.exit_code == 1
    assert "absent.tif" in result.stdout

    def read(name):
        return list(csv.DictReader((tmp_path / "out" / f"{name}.csv").read_text().splitlines()))

    assert [len(read(name)) for name in ("normality", "means", "differences", "rows")] == [8, 8, 12, 18]
    assert read("means")[3]["class"] == f"'{odd}"
    assert column(read("failed"), "line") == ["18"]
    assert (tmp_path / "out/verdict.txt").read_text() == result.stdout
    assert json.loads((tmp_path / "out/study.json").read_text())["means"][0]["mean"] == 3
    with Image.open(tmp_path / "out/study.png") as picture:
        assert np.ptp(picture) > 0


def test_the_table_is_never_overwritten(table, cli):
    table, text = table.rename(table.with_name("rows.csv")), table.with_name("rows.csv").read_text()
    assert cli("study", table, "-m", "dice", "-o", table.parent).exit_code == 2
    assert table.read_text() == text
    assert not table.with_name("means.csv").exists()


def test_options_reach_the_criteria_and_the_ideal(table, cli_json):
    means = cli_json("study", table, "-m", "hausdorff", "--spacing", "1,2")["means"]
    assert column(means, "mean") == [6, 6, 10]
    inverted = fb.compare_criteria(table, "dice", invert=(False, True)).means[0]
    assert inverted["mean"] < 0.1
    assert inverted["ideal"] == 1


def test_distances_in_different_units_are_refused(table):
    draw(table.parent / "images/19.tif", 19, imagej=True, resolution=(2, 2), metadata={"unit": "mm"})
    with pytest.raises(fb.InputError, match="mm and pixel"):
        fb.compare_criteria(table)
    assert fb.compare_criteria(table, "hausdorff", spacing=1).means[0]["mean"] == 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "needs a header row"),
        ("reference,proposal\na,b", "reference, proposal, class"),
        ("reference,proposal,class", "no rows"),
        ("reference,proposal,class\na,b,x\na,c,X", "has 1"),
        ("reference,proposal,class\na,b,x\na,c,", "line 3: the class is empty"),
        ("reference,proposal,class\na,b,over\na,c,over\na,d,ovre", "line 4: no other row has the class 'ovre'"),
        ("reference,proposal,class\n" + "".join(f"a,b,{n}\n" for n in range(31)), "2 to 30 classes"),
        ("reference,proposal,class\n" + "a,b,x\na,b,y\n" * 2, "line 2: Cannot read"),
    ],
)
def test_tables_that_cannot_be_used(cli, tmp_path, text, message):
    (tmp_path / "table.csv").write_text(text)
    result = cli("study", tmp_path / "table.csv", "-o", tmp_path / "out")
    assert result.exit_code == 2
    assert message in result.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("option", [{"design": "A"}, {"split": "val"}, {"seed": 0}])
def test_options_for_hierarchies_are_refused(table, option):
    with pytest.raises(fb.InputError, match="does not apply"):
        fb.compare_criteria(table, **option)
