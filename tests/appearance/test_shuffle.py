import numpy as np
import pytest
import tifffile
from roifile import ROI_TYPE, ImagejRoi

import fijibridge as fb
from fijibridge.appearance.shuffle import offsets
from tests.appearance import oracle
from tests.appearance.oracle import noise

A, B, Z = [0, 9, 0, 0], [0, 0, 9, 0], [0, 0, 0, 0]


@pytest.mark.parametrize(
    ("a", "b", "radius", "expected"), [(A, B, 1, 4.5), (A, B, 1.5, 0), (A, Z, 1.5, 2.25), (Z, A, 1.5, 0)]
)
def test_worked_examples(a, b, radius, expected):
    assert fb.shuffle_distance(a, b, radius) == expected


@pytest.mark.parametrize(("radius", "count"), [(0.2, 1), (1, 1), (2**0.5, 5), (1.5, 9), (2, 9), (2.1, 13), (3.7, 45)])
def test_the_disc_holds_offsets_strictly_shorter_than_the_radius(radius, count):
    assert len(offsets(radius, (20, 20))) == count


@pytest.mark.parametrize("dtype", ["bool", "u1", "i1", "u2", ">u2", "i2", "u4", "i4", "f2", "f4", "f8"])
@pytest.mark.parametrize("shape", [(1, 1), (1, 70), (70, 1), (9, 67), (5, 6, 7)])
@pytest.mark.parametrize("radius", [1, 1.5, 3.7])
def test_agrees_with_the_definition(dtype, shape, radius):
    a, b = noise((2, *shape), dtype)
    mask = noise(shape, bool, seed=1)
    mask.flat[0] = True
    expected = oracle.difference(a, b, radius)
    tolerance = {"rtol": 1e-7 if dtype in ("f2", "f4") else 1e-14}
    np.testing.assert_allclose(fb.shuffle_difference(a, b, radius), expected, **tolerance)
    np.testing.assert_allclose(fb.shuffle_difference(a, b, radius, mask=mask), expected * mask, **tolerance)
    np.testing.assert_allclose(fb.shuffle_distance(a, b, radius), expected.mean(), **tolerance)
    np.testing.assert_allclose(fb.shuffle_distance(a, b, radius, mask=mask), expected[mask].mean(), **tolerance)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_the_largest_difference_neither_wraps_nor_overflows(dtype):
    top = np.iinfo(dtype).max
    dark, bright = np.zeros((700, 900), dtype), np.full((700, 900), top, dtype)
    assert fb.shuffle_distance(dark, bright) == fb.shuffle_distance(bright, dark) == top
    assert (fb.shuffle_difference(dark, bright, symmetric=True) == top).all()


def test_an_image_of_several_tasks_is_the_same_on_any_number_of_threads(monkeypatch):
    a, b = noise((2, 400, 401), "f4")
    results = set()
    for threads in "13":
        monkeypatch.setenv("FIJIBRIDGE_THREADS", threads)
        results.add(fb.shuffle_distance(a, b))
        np.testing.assert_allclose(fb.shuffle_difference(a, b), oracle.difference(a, b, 1.5), 1e-7)
    [result] = results
    assert result == pytest.approx(oracle.difference(a, b, 1.5).mean(), 1e-8)


def test_opposite_edges_are_not_neighbours():
    a, b = np.zeros((2, 5, 5), np.uint8)
    a[2, 0] = b[2, 4] = b[1, 4] = 50
    assert fb.shuffle_distance(a, b) == 2


def test_a_radius_larger_than_the_image_searches_all_of_it():
    a, b = noise((2, 6, 9), "u1")
    assert fb.shuffle_distance(a, b, 1e9) == abs(a.reshape(-1, 1) - b.ravel().astype(int)).min(axis=1).mean()


def test_symmetric_form():
    assert fb.shuffle_distance(A, Z, symmetric=True) == fb.shuffle_distance(Z, A, symmetric=True) == 1.125
    assert fb.shuffle_difference(Z, A, symmetric=True).tolist() == [0, 4.5, 0, 0]


@pytest.mark.parametrize("other", ["u2", "i1", "f4", "f8"])
def test_mixed_types_and_memory_orders_are_compared_as_stored(other):
    a, b = noise((30, 40), "u1")[::2, ::-1], np.asfortranarray(noise((15, 40), other, seed=1))
    assert fb.shuffle_distance(a, b) == pytest.approx(oracle.difference(a, b, 1.5).mean(), 1e-7)


def test_files_colours_and_masks(tmp_path):
    a, b = noise((2, 20, 24, 3), "u1")
    tifffile.imwrite(tmp_path / "a.tif", a)
    ImagejRoi(roitype=ROI_TYPE.RECT, left=2, top=3, right=10, bottom=8).tofile(tmp_path / "mask.roi")
    expected = oracle.difference(a[..., 1], b[..., 1], 1.5)[3:8, 2:10].mean()
    assert (
        fb.shuffle_distance(tmp_path / "a.tif", b.transpose(2, 0, 1), mask=tmp_path / "mask.roi", channel=1) == expected
    )
    with pytest.raises(fb.InputError, match="channel"):
        fb.shuffle_distance(a, b)


def test_one_slice_masks_a_whole_volume():
    (a, b), mask = noise((2, 5, 6, 7), "u1"), noise((6, 7), bool)
    assert fb.shuffle_distance(a, b, mask=mask) == oracle.difference(a, b, 1.5)[:, mask].mean()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"b": [1, 2]}, "one shape"),
        ({"b": np.full((1, 4), np.nan)}, "NaN"),
        ({"b": [0, 0, np.inf, 0]}, "infinite"),
        ({"b": np.zeros((0, 4))}, "empty"),
        ({"b": [1j] * 4}, "not pixels"),
        ({"mask": Z}, "no pixel"),
        ({"mask": [1, 1]}, "The mask is 2"),
        *(({"radius": radius}, "radius") for radius in (0, -1, np.nan, np.inf, "2")),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(fb.InputError, match=message):
        fb.shuffle_distance(**{"a": A, "b": B} | arguments)


def test_a_neighbourhood_past_the_limit_is_refused():
    with pytest.raises(fb.InputError, match="smaller"):
        offsets(500, (500, 500, 500))
