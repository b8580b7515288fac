"""What parity cannot show: inputs that Java does not take, and the right values where it is at fault."""

import numpy as np
import pytest
import tifffile
from scipy import ndimage
from skimage.metrics import variation_of_information
from sklearn.metrics import adjusted_rand_score, rand_score

import fijibridge as fb
from fijibridge.tws import AdjustedRandError, PixelError, RandError, VariationOfInformation, WarpingError

CLASSES = [WarpingError, PixelError, RandError, AdjustedRandError, VariationOfInformation]


@pytest.fixture(scope="module")
def pair():
    """Two slices of blobs, and a noisy probability of them in steps of 1 / 255."""
    random = np.random.default_rng(0)
    field, noise = ndimage.gaussian_filter(random.normal(size=(2, 2, 140, 130)), (0, 0, 2, 2))
    grey = np.rint(255 / (1 + np.exp(-12 * (field + noise / 2)))).astype(np.uint8)
    return (field > 0) * np.uint8(255), grey, np.divide(grey, 255, dtype=np.float32)


def test_the_wiki_s_example_with_paths(pair, tmp_path):
    truth, _, probability = pair
    mask = np.random.default_rng(1).random(truth.shape) < 0.9
    paths = [tmp_path / name for name in ("original.tif", "proposed.tif", "mask.tif")]
    for path, image in zip(paths, (truth, probability, mask.astype(np.uint8)), strict=True):
        tifffile.imwrite(path, image)
    metric = WarpingError(*paths)
    metric.setVerboseMode(False)
    assert metric.getMetricValue(0.5) == fb.warping_error(truth, probability, mask=mask, convention="tws").error > 0


def test_the_isbi_script_s_calls_equal_isbi_scores(pair):
    truth, _, probability = pair
    scores = fb.isbi_scores(truth, probability)
    assert [
        RandError(truth, probability).getMaximalVRandAfterThinning(0.0, 1.0, 0.1, True),
        VariationOfInformation(truth, probability).getMaximalVInfoAfterThinning(0.0, 1.0, 0.1),
        WarpingError(truth, probability).getMinimumSplitsAndMergersErrorValue(0.0, 0.9, 0.1, False),
    ] == pytest.approx([scores.v_rand, scores.v_info, scores.min_split_merge_error], abs=1e-12)


def test_tws_s_figures_on_isbi(isbi):
    assert WarpingError(*isbi).getMetricValue(0.5) == pytest.approx(0.015418815612792968, abs=1e-15)
    first = [image[0] for image in isbi]
    counts = WarpingError(*first).getClusteredWarpingMismatches(*first, None, 0.5, True, 20)[0]
    assert list(counts.to_dict().values()) == [20, 1, 63, 125, 3, 56]


def test_values_where_tws_overflows_or_errs_match_other_programs():
    random = np.random.default_rng(2)
    images = random.random((2, 300, 300)) < 0.1  # thousands of regions, and a border of over 46,341 pixels
    labels = [ndimage.label(image)[0].ravel() for image in images]
    assert RandError(*images).getMetricValue(0.5) == pytest.approx(1 - rand_score(*labels), abs=1e-12)
    assert AdjustedRandError(*images).getMetricValue(0.5) == pytest.approx(1 - adjusted_rand_score(*labels), abs=1e-12)
    nats = sum(variation_of_information(*labels)) * np.log(2)
    assert VariationOfInformation(*images).getMetricValue(0.5) == pytest.approx(nats, abs=1e-9)


@pytest.mark.parametrize("metric", CLASSES)
def test_an_8_bit_probability_takes_either_kind_of_threshold(pair, metric):
    truth, grey, probability = pair
    expected = metric(truth, probability).getMetricValue(0.5)
    assert metric(truth, grey).getMetricValue(0.5) == expected
    assert metric(truth, grey.astype(np.uint16) * 257).getMetricValue(0.5) == expected
    assert metric(truth // 255, grey).getMetricValue(128) == metric(truth, grey.astype(np.float32)).getMetricValue(128)
    assert metric(truth // 255, grey).getMetricValue(127.5) == pytest.approx(expected, rel=0.02)


def test_a_sweep_is_in_stored_units_from_its_start(pair):
    truth, grey, _ = pair
    sweep = PixelError(truth, grey).getPrecisionRecallStats(0, 255, 1)
    assert sweep.size() == 256
    assert sweep.get(1).truePositives + sweep.get(1).falsePositives == np.count_nonzero(grey > 1)


@pytest.mark.parametrize("metric", CLASSES)
@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int64, ">u2", np.float64])
def test_any_type_order_and_labels(pair, metric, dtype):
    truth, proposed = pair[0][0] > 0, pair[2][0] > 0.5
    expected = metric(truth.astype(np.float32), proposed.astype(np.float32)).getMetricValue(0.5)
    assert metric(np.asfortranarray(truth, dtype), proposed.astype(dtype)).getMetricValue(0.5) == expected
    assert metric(ndimage.label(truth)[0].astype(dtype), proposed).getMetricValue(0.5) == expected


def test_labels_as_the_proposal_are_not_scaled():
    labels = np.kron(np.arange(256, dtype=np.uint8).reshape(16, 16), np.ones((6, 6), np.uint8))
    assert PixelError(labels > 0, labels).getMetricValue(0.5) == 0


def test_a_mask_of_255_is_warped_additions_first_as_in_java():
    reference, proposal = np.array([[1, 1, 0, 1]]), np.array([[0, 0, 1, 0]])
    as_stored = WarpingError(reference, proposal * 255).simplePointWarp2dMT(0.5, False, False, -1)[0]
    assert [(point.x, point.z) for point in as_stored.mismatches] == [(2, 254.5), (1, 0.5), (3, 0.5)]


def test_a_negative_is_taken_at_its_word(pair):
    assert PixelError(pair[0], 255 - pair[0]).getMetricValue(0.5) == 1


def test_no_state_and_no_change_to_the_inputs(pair):
    truth, _, probability = pair
    copies = truth.copy(), probability.copy()
    metric = WarpingError(truth, probability)
    before = metric.getMetricValue(0.5, True, 5)
    metric.getMinimumSplitsAndMergersErrorValue(0.4, 0.6, 0.1, False)
    metric.getPrecisionRecallStatsSplitsAndMergers(0.4, 0.6, 0.1, 5, True, False)
    metric.getWarpingResults(0.5, True, True, 5).warpedSource[:] = 7
    assert metric.getMetricValue(0.5, True, 5) == before
    assert np.array_equal(truth, copies[0]) and np.array_equal(probability, copies[1])


def test_the_mismatches_of_a_stack_go_in_the_caller_s_list(pair):
    truth, _, probability = pair
    metric, mismatches = WarpingError(truth, probability), [None, None]
    warped = metric.simplePointWarp2dMT(truth, probability, None, 0.5, mismatches)
    for index, points in enumerate(mismatches):
        left = np.argwhere((warped[index] == 255) != (probability[index] > 0.5))
        assert sorted((point.y, point.x) for point in points) == list(map(tuple, left.tolist()))


def test_a_reference_with_no_object_has_no_restricted_score():
    assert np.isnan(RandError([[0, 0]], [[1, 0]]).getMaximalVRandAfterThinning(0.0, 1.0, 0.5, True))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: WarpingError([[1, 0]], [[1, 0]], [[1, 0, 1]]), "shapes differ"),
        (lambda: WarpingError([[1, 0]], [[1, 0]], None, "merge"), "flags"),
        (lambda: WarpingError([[1, 0]], [[0.7, 0.2]]).getMetricValue(128), "cannot be 128"),
        (lambda: WarpingError([[1, 0]], [[1, 0]]).getMetricValue(float("nan")), "finite"),
        (lambda: WarpingError([[1, 0]], [[1, 0]]).getMetricValue(0.5, True, 2.5), "radius"),
        (lambda: WarpingError([[1, np.nan]], [[1, 0]]).getMetricValue(0.5), "NaN"),
        (lambda: RandError([[1, 0]], [[1, 0]]).getMinimumMetricValue(0.9, 0.1, 0.1), "must rise"),
        (lambda: RandError.adaptedRandIndexFScore3D([[1, 0]], [[0.5, 0]]), "takes labels"),
        (lambda: PixelError([[1, 0, 0]], np.array([[90, 3, 40]], np.uint8)).getMetricValue(0.5), "labels or grey"),
        (lambda: PixelError("absent.tif", [[1]]), "absent.tif"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(fb.InputError, match=message):
        call()
