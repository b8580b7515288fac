"""The files in data/ were saved by ImageJ 1.54p from POINTS, on a stack whose slices are a.png and b.png."""

import shutil
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest
import tifffile
from roifile import ImagejRoi

import fijibridge as fb
from fijibridge.appearance.landmarks import read_landmarks

DATA = Path(__file__).parent / "data"
POINTS = np.array([[[5, 6], [20.25, 7.5], [12, 24]], [[6, 5], [21, 8], [13.5, 25.75]]])
NAMES = ("a.png", "b.png")
LONG = "image,point,x,y\na,0,5,6\na,1,20.25,7.5\na,2,12,24\nb,0,6,5\nb,1,21,8\nb,2,13.5,25.75\n"
WIDE = "file,x1,y1,x2,y2,x3,y3\na.png,5,6,20.25,7.5,12,24\nb.png,6,5,21,8,13.5,25.75\n"


def read(path, names=NAMES):
    return read_landmarks(path, len(names) or 2, names, (1, 1))


@pytest.fixture
def table(tmp_path):
    def write(text, name="landmarks.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8", newline="")
        return tmp_path / name

    return write


def backwards(text):
    header, *rows = text.splitlines()
    return "\n".join([header, *rows[::-1]])


@pytest.mark.parametrize("names", [NAMES, ()])
@pytest.mark.parametrize(
    "text",
    [
        LONG,
        WIDE,
        LONG.replace(",", ";").replace(".", ","),
        "\ufeffExported points\r\n\r\n" + LONG.upper().replace(",", "\t").replace("\n", "\r\n"),
        LONG.replace(",", " "),
        "image,label,x,y\na,eye,5,6\na,nose,20.25,7.5\na,tip,12,24\nb,tip,13.5,25.75\nb,eye,6,5\nb,nose,21,8",
        "slice,name,x,y\n1,eye,5,6\n1,nose,20.25,7.5\n1,tip,12,24\n2,tip,13.5,25.75\n2,eye,6,5\n2,nose,21,8",
        LONG.replace("image,point,x,y", "File Name,Landmark,X (px),Y (px)"),
        backwards(LONG).replace("\na,", "\n1,").replace("\nb,", "\n2,"),
        backwards(LONG).replace("image", "frame").replace("\na,", "\n0,").replace("\nb,", "\n1,"),
        LONG.replace("image,point", "axis-0,index")
        .replace("x,y", "axis-2,axis-1")
        .replace("\na,", "\n0.0,")
        .replace("\nb,", "\n1.0,"),
        WIDE.replace("x1,y1,x2,y2,x3,y3", "eye_x,eye_y,nose_x,nose_y,tip_x,tip_y"),
        "x_0,x_1,x_2,y_0,y_1,y_2\n5,20.25,12,6,7.5,24\n6,21,13.5,5,8,25.75",
    ],
)
def test_tables_as_people_save_them(table, text, names):
    np.testing.assert_array_equal(read(table(text), names), POINTS)


@pytest.mark.parametrize(
    ("labels", "names"),
    [
        (("a", "b"), NAMES),
        ((r"C:\faces\A.JPG", "faces/b.jpg"), NAMES),
        (("1", "4"), ("001.png", "004.png")),
        (("v1.1", "v1.2"), ("v1.1.tif", "v1.2.tif")),
        (("scan.left", "scan.top"), ("scan.left.tif", "scan.top.tif")),
    ],
)
def test_images_are_matched_by_name(table, labels, names):
    path = table(backwards(LONG).replace("\na,", f"\n{labels[0]},").replace("\nb,", f"\n{labels[1]},"))
    np.testing.assert_array_equal(read(path, names), POINTS)
    np.testing.assert_array_equal(read(path, names[1:]), POINTS[1:])


@pytest.mark.parametrize("names", [NAMES, ()])
@pytest.mark.parametrize("name", ["results.csv", "results_labels.csv", "results_files.csv", "all_slices.roi"])
def test_files_from_imagej(name, names):
    np.testing.assert_array_equal(read(DATA / name, names), POINTS)


def test_only_imagejs_results_are_in_calibrated_units(tmp_path, table):
    stack = tmp_path / "stack.tif"
    tifffile.imwrite(
        stack, np.zeros((2, 32, 32), "u1"), imagej=True, resolution=(2, 2), metadata={"unit": "um", "axes": "ZYX"}
    )
    for path in (DATA / "results_calibrated.csv", table(LONG), DATA / "all_slices.roi"):
        np.testing.assert_allclose(fb.build_model(stack, path).mean_shape[:3], POINTS.mean(axis=0))


@pytest.mark.parametrize(
    "members",
    [
        {"b.roi": "b.roi", "a.roi": "a.roi"},
        {"b.roi": "b_nopos.roi", "a.roi": "a_nopos.roi"},
        {"0015-0013.roi": "a_nopos.roi", "0014-0013.roi": "b_nopos.roi"},
        {"0002-0015-0013.roi": "b_nopos.roi", "0001-0015-0013.roi": "a_nopos.roi"},
    ],
)
def test_roi_sets(tmp_path, members):
    with ZipFile(tmp_path / "RoiSet.zip", "w") as archive:
        for name, source in members.items():
            roi = ImagejRoi.fromfile(DATA / source)
            roi.name = name.removesuffix(".roi")
            archive.writestr(name, roi.tobytes())
    np.testing.assert_array_equal(read(tmp_path / "RoiSet.zip"), POINTS)


@pytest.mark.parametrize(
    ("suffix", "form", "row"),
    [
        (".pts", "version: 1\nn_points:  3\n{{\n{}\n}}\n", "{} {}"),
        (".txt", "{}", "{}\t{}"),
        (".csv", "{}", "{}, {}"),
        (".csv", " ,X,Y\n{}", "1,{},{}"),
    ],
)
def test_a_folder_with_a_file_an_image(tmp_path, table, suffix, form, row):
    for name, points in zip("ab", POINTS, strict=True):
        table(form.format("\n".join(row.format(*point) for point in points)), name + suffix)
    np.testing.assert_array_equal(read(tmp_path, NAMES[::-1]), POINTS[::-1])


def test_a_folder_of_rois(tmp_path):
    for name in "ab":
        shutil.copy(DATA / f"{name}_nopos.roi", tmp_path / f"{name}.roi")
    np.testing.assert_array_equal(read(tmp_path), POINTS)


@pytest.mark.parametrize(
    ("text", "names", "message"),
    [
        ("", NAMES, "no landmarks"),
        ("image,x,y\n", NAMES, "no landmarks"),
        ("image,index,column,row\na,1,2,3", NAMES, "header row"),
        ("5,6,20,7,12,24", NAMES, "header row"),
        (LONG, ("a.png", "c.png"), "no sets of landmarks for c.png"),
        (LONG, ("a.png", "a.tif"), "only in their extension"),
        (WIDE + "a.png,1,2,3,4,5,6", NAMES, "2 sets of landmarks for a.png"),
        (backwards(LONG), (), "out of order"),
        (WIDE.replace("y3", "note"), NAMES, "'x3' has no partner"),
        (LONG.replace("b,1,21,8\n", ""), NAMES, "point '1', which the image on line 5 lacks"),
        (LONG.replace("b,1,21,8\n", "").replace("point", "note"), NAMES, "a.png has 3 landmarks but b.png has 2"),
        (LONG.replace("b,1", "b,0"), NAMES, "line 6: point '0' comes twice"),
        (LONG.replace("21", ""), NAMES, "line 6: '' is not a number"),
        (LONG.replace("21", "NaN"), NAMES, "not a number"),
        (LONG.replace("21", '"1,021"'), NAMES, "line 6: '1,021' is ambiguous"),
        (LONG.replace("image,point", "a,b"), NAMES, "for 1 image"),
        (LONG.replace("image", "slice").replace("\na,", "\n1,").replace("\nb,", "\n3,"), NAMES, "not numbered 1 to 2"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_named(table, text, names, message):
    with pytest.raises(fb.InputError, match=message):
        read(table(text), names)


def test_a_truncated_pts_file_and_an_area_roi(tmp_path, table):
    with pytest.raises(fb.InputError, match="n_points: 3, but has 1"):
        read(table("version: 1\nn_points: 3\n{\n1 2\n", "a.pts"))
    ImagejRoi.frompoints(POINTS[0]).tofile(tmp_path / "area.roi")
    with pytest.raises(fb.InputError, match="not a point ROI"):
        read(tmp_path / "area.roi")
