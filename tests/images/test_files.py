import struct
import zlib

import imagecodecs
import numpy as np
import PIL.Image
import pytest
import tifffile

import fijibridge as fb
from fijibridge.images import paged
from fijibridge.images.image import Calibration


@pytest.fixture(scope="module")
def truth(samples):
    return np.loadtxt(samples / "truth.txt", dtype=int)


def stored_values(labels):
    """What each sample holds, and its axes."""
    mask = (labels > 0).astype(int)
    stack = np.array([np.roll(mask, z, axis=1) for z in range(3)])
    t, z, c = np.ogrid[:4, :3, :2]
    groups = {
        "mask_01.tif mask_inverting_lut_32bit.tif foreign_bool.tif foreign_1bit.png": (mask, "YX"),
        "mask_black_background.tif mask_black_background.png mask_inverting_lut.tif mask_inverting_lut.png "
        "probability_32bit.png foreign_miniswhite.tif": (255 * mask, "YX"),
        "mask_inverting_lut_16bit.tif": (65535 * mask, "YX"),
        "mask_inverting_lut_stack.tif stack_calibrated.tif": (255 * stack, "ZYX"),
        "stack_frames.tif": (255 * stack, "TYX"),
        "mask_rgb.tif": (np.dstack([255 * mask] * 3), "YXS"),
        "mask_rgb_from_inverting_lut.png": (np.dstack([255 - 255 * mask] * 3), "YXS"),
        "labels_16bit.tif labels_16bit.png labels_16bit_little_endian.tif labels_signed16.tif foreign_int16.tif": (
            labels,
            "YX",
        ),
        "foreign_int32.tif": (mask * (labels + 2**24), "YX"),
        "hyperstack_c2_z3_t4.tif": ((1 + c + 10 * z + 50 * t)[..., None, None] * mask, "TZCYX"),
        "tws_classified.tif tws_classified.png": (1 - mask, "YX"),
        "tws_probability_2d.tif": (0.125 + 0.75 * np.stack([mask, 1 - mask]), "CYX"),
        "tws_probability_stack.tif": (0.125 + 0.75 * np.stack([stack, 1 - stack], axis=1), "ZCYX"),
    }
    return {name: expected for names, expected in groups.items() for name in names.split()}


def test_every_sample_reads_as_imagej_stored_it(samples, truth):
    expected = stored_values(truth)
    assert set(expected) == {file.name for file in samples.iterdir()} - {"truth.txt"}
    for name, (values, axes) in expected.items():
        image = fb.read_image(samples / name)
        np.testing.assert_array_equal(image, values, name)
        assert image.axes == axes
        if axes == "YX" and not name.startswith("tws"):
            assert fb.warping_error(truth, samples / name).pixels == 0


def test_calibration_channel_names_and_luts(samples):
    assert fb.read_image(samples / "stack_calibrated.tif").calibration == Calibration((0.05, 0.005, 0.004), "µm")
    assert fb.read_image(samples / "mask_01.tif").calibration == Calibration()
    assert fb.read_image(samples / "tws_probability_stack.tif").channel_names == ("class 1", "class 2")
    inverting = {file.name for file in samples.glob("[mt]*.[tp][in]*") if fb.read_image(file).inverting_lut}
    assert inverting == {file.name for file in samples.glob("mask_inverting*")}


@pytest.mark.parametrize(
    ("name", "options", "asks_for"),
    [
        ("tws_classified.tif", {"foreground": (None, 0)}, "foreground"),
        ("tws_classified.png", {"invert": (None, True)}, "invert"),
        ("mask_rgb_from_inverting_lut.png", {"invert": (None, True)}, "invert"),
        ("tws_probability_2d.tif", {"channel": "class 1"}, "1 'class 2'"),
        ("tws_probability_2d.tif", {"channel": 1, "invert": (False, True)}, "channel"),
        ("tws_probability_stack.tif", {"channel": (None, 0)}, "channel"),
    ],
)
def test_tws_outputs_score_0_once_the_class_is_named_and_are_refused_before(samples, name, options, asks_for):
    reference = samples / ("stack_calibrated.tif" if "stack" in name else "mask_01.tif")
    assert fb.warping_error(reference, samples / name, **options).pixels == 0
    with pytest.raises(fb.InputError, match=asks_for):
        fb.warping_error(reference, samples / name)


def test_the_wrong_channel_is_noticed(samples):
    with pytest.raises(fb.InputError, match="negative"):
        fb.warping_error(samples / "mask_01.tif", samples / "tws_probability_2d.tif", channel=1)


def save_slices(path, stack):
    path.mkdir()
    for number, plane in enumerate(stack):
        PIL.Image.fromarray(plane).save(path / f"slice {number * 5}.{'PNG' if number % 2 else 'tif'}")
    (path / "notes.txt").write_text("not an image")
    (path / "._slice 0.tif").write_text("a Mac's leftovers")


def save_one_by_one(path, stack):
    for plane in stack:
        tifffile.imwrite(path, plane, append=True)


SAVERS = {
    "plain.tif": lambda path, stack: tifffile.imwrite(path, stack, photometric="rgb", planarconfig="separate"),
    "big.tif": lambda path, stack: tifffile.imwrite(path, stack, bigtiff=True, photometric="minisblack", byteorder=">"),
    "lzw.tif": lambda path, stack: tifffile.imwrite(path, stack, compression="lzw", photometric="minisblack"),
    "tiled.tif": lambda path, stack: tifffile.imwrite(path, stack, compression="zstd", tile=(16, 16), photometric=1),
    "a.ome.tif": lambda path, stack: tifffile.imwrite(path, stack, metadata={"axes": "ZYX"}),
    "one entry.tif": lambda path, stack: tifffile.imwrite(
        path, stack, imagej=True, truncate=True, metadata={"axes": "ZYX"}
    ),
    "appended.tif": save_one_by_one,
    "a.npy": np.save,
    "fortran.npy": lambda path, stack: np.save(path, np.asfortranarray(stack)),
    "földer": save_slices,
}


@pytest.mark.parametrize("on_disk", [False, True])
@pytest.mark.parametrize("name", SAVERS)
def test_a_stack_of_three_however_it_was_saved(tmp_path, monkeypatch, name, on_disk):
    stack = np.random.default_rng(0).integers(0, 2, (3, 20, 30), dtype=np.uint16) * 600
    SAVERS[name](tmp_path / name, stack)
    if on_disk:
        monkeypatch.setattr(paged, "MAX_LOADED_BYTES", 0)
    np.testing.assert_array_equal(fb.read_image(tmp_path / name), stack)
    result, expected = (fb.warping_error(source, stack[::-1]) for source in (tmp_path / name, stack))
    assert (result.counts, result.errors) == (expected.counts, expected.errors)
    np.testing.assert_array_equal(result.warped, expected.warped)


def test_ome_calibration_is_brought_to_one_unit(tmp_path):
    sizes = {"PhysicalSizeX": 4, "PhysicalSizeXUnit": "nm", "PhysicalSizeY": 5, "PhysicalSizeYUnit": "nm"}
    metadata = {"axes": "ZYX", "PhysicalSizeZ": 0.04, **sizes}
    tifffile.imwrite(tmp_path / "a.ome.tif", np.zeros((2, 5, 6), np.uint8), metadata=metadata)
    assert fb.read_image(tmp_path / "a.ome.tif").calibration == Calibration((40, 5, 4), "nm")


def test_16_bit_colour_png_keeps_its_low_byte(tmp_path, truth):
    (tmp_path / "a.png").write_bytes(imagecodecs.png_encode(np.dstack([truth.astype(np.uint16)] * 3)))
    np.testing.assert_array_equal(np.asarray(fb.read_image(tmp_path / "a.png"))[..., 0], truth)


@pytest.mark.parametrize(
    ("name", "mode"), [("a.png", "RGBA"), ("a.png", "LA"), ("a.bmp", "RGB"), ("a.pgm", "L"), ("a.jpg", "RGB")]
)
def test_a_mask_in_other_picture_formats(tmp_path, truth, name, mode):
    mask = np.kron(truth > 0, np.ones((4, 4), np.uint8))
    PIL.Image.fromarray(mask * 255).convert(mode).save(tmp_path / name)
    assert fb.warping_error(mask, tmp_path / name).pixels == 0


def test_no_truncated_sample_gives_a_wrong_image(samples, truth, tmp_path):
    for name, (values, _) in stored_values(truth).items():
        data, refused = (samples / name).read_bytes(), 0
        for length in range(0, len(data), len(data) // 23):
            (tmp_path / name).write_bytes(data[:length])
            try:
                np.testing.assert_array_equal(fb.read_image(tmp_path / name), values, f"{name} cut at {length}")
            except fb.InputError as error:
                refused += name in str(error)
        assert refused > 15


def test_a_header_that_claims_too_much_is_refused(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", np.zeros((4, 4), np.uint8), metadata=None)
    with tifffile.TiffFile(tmp_path / "a.tif", mode="r+") as file:
        for tag in ("ImageWidth", "ImageLength"):
            file.pages[0].tags[tag].overwrite(60_000)
    paths = [tmp_path / "a.tif"]
    for side in (40_000, 2_000_000):
        header = b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0)
        chunks = struct.pack(">I", 13) + header + struct.pack(">I", zlib.crc32(header)) + b"\0\0\0\0IDAT\0\0\0\0"
        paths.append(tmp_path / f"{side}.png")
        paths[-1].write_bytes(b"\x89PNG\r\n\x1a\n" + chunks)
    for path in paths:
        with pytest.raises(fb.InputError, match="limit"):
            fb.read_image(path)


def test_slices_that_differ_are_named(tmp_path):
    np.save(tmp_path / "1.npy", np.zeros((4, 4)))
    np.save(tmp_path / "2.npy", np.zeros((4, 5)))
    with pytest.raises(fb.InputError, match=r"2\.npy is \(4, 5\)"):
        fb.read_image(tmp_path)
