import numpy as np
import pytest
from scipy.ndimage import gaussian_filter, shift

import fijibridge as fb
from fijibridge.appearance import registration
from fijibridge.appearance.splines import displacement, green, least_jacobian, random_field
from fijibridge.appearance.validation import Validation
from tests.appearance.oracle import noise

CENTRE, HALF = np.zeros((1, 2)), np.array([[0.5, 0]])


@pytest.mark.parametrize(
    ("x", "y", "expected"),
    [
        (CENTRE, CENTRE, 0.5),
        (HALF, CENTRE, 0.201713),
        (HALF, HALF, 9 / 32),
        (HALF, -HALF, 0.058106),
        (3 * HALF, 4 * HALF, 0),
    ],
)
def test_greens_function(x, y, expected):
    assert green(x, y).item() == pytest.approx(expected, abs=1e-6)


def test_a_spline_meets_its_knots_and_is_clamped():
    np.testing.assert_allclose(displacement(HALF, CENTRE, np.array([[0.1, 0]])), [[0.040343, 0]], atol=1e-6)
    knots, moves = noise((2, 6, 2), float) / 400
    np.testing.assert_allclose(displacement(knots, knots, moves), moves)
    assert abs(displacement(np.array([[1 - 1e-5, 0]]), knots, moves)).max() < 1e-7


def test_a_random_field_moves_the_inscribed_disc_by_one_pixel_on_average():
    lengths = np.hypot(*random_field((41, 61), np.random.default_rng(0)))
    rows, columns = np.indices((41, 61))
    assert lengths.mean() == pytest.approx(1)
    np.testing.assert_array_equal(lengths > 1e-9, np.hypot(rows - 20, columns - 30) < 20)


def test_the_jacobian_of_a_linear_map():
    y, x = np.indices((5, 6))
    assert least_jacobian(np.array([-2 * x + 0.5 * y, 0.2 * x + y])) == pytest.approx(-1 * 2 - 0.5 * 0.2)


def test_both_measures_rise_with_misregistration():
    images, landmarks = fb.draw_phantoms(16, 64)
    result = fb.validate_measures(images, landmarks, levels=[1, 2, 4], radii=[1, 1.5], repeats=2, count=100)
    assert result.levels == (0, 1, 2, 4)
    for measure, values in result.values.items():
        assert values.shape == (2, 4, 2)
        assert (np.diff(values, axis=1) > 0).all()
        assert (result.sensitivity(measure) > 1).all()
    assert result.to_dict()["folded"][::3] == [0, 1]
    unwarped = fb.evaluate_landmarks(images, landmarks)
    assert result.values["specificity"][:, 0, 1] == pytest.approx(unwarped.specificity, 0.1)


def test_sensitivity():
    values, errors = ({"specificity": np.reshape(each, (1, 3, 1))} for each in ([10, 11, 16], [0.4, 0.5, 0.6]))
    assert Validation((0, 1, 2), (1.5,), values, errors, None, None).sensitivity("specificity") == [(2 + 6) / 2]


@pytest.mark.parametrize(
    "rows", [range(2), range(4), range(6), range(7), range(20), [0, 0, 0], [0, 0, 1, 1, 2], [*range(9), 3]]
)
def test_the_model_of_the_others_agrees_with_a_decomposition_for_each(rows):
    planes = noise((20, 6, 7), float)[list(rows)]
    flat = planes.reshape(len(planes), -1)
    for index, rebuilt in enumerate(registration.model_of_others(planes)):
        others = np.delete(flat, index, axis=0)
        mean = others.mean(axis=0)
        _, singular, axes = np.linalg.svd(others - mean, full_matrices=False)
        axes = axes[singular > 1e-6][:5]
        np.testing.assert_allclose(rebuilt.ravel(), mean + (flat[index] - mean) @ axes.T @ axes, atol=1e-6)


@pytest.mark.parametrize("method", ["pairwise", "groupwise-mean"])  # five modes of texture can mimic a small shift
def test_registration_finds_known_shifts(method):
    scene = gaussian_filter(noise((64, 72), float), 2)
    shifts = noise((24, 2), float) / 150
    fields = fb.register_images([shift(scene, (y, x), mode="reflect") for x, y in shifts], method)
    found = fields[:, :, 16:-16, 16:-16].mean(axis=(2, 3))
    error = (found - found.mean(axis=0)) - (shifts - shifts.mean(axis=0))
    assert abs(error).mean() < abs(shifts).mean() / 4


def test_spread_carries_landmarks_back_through_the_fields():
    points = np.array([[10, 12], [20, 9.5]])
    y, x = np.indices((30, 30))
    fields = np.array([[0.3 * x, 0 * y + 1], [0 * x - 2, -0.2 * y]])
    landmarks = np.array([points * [1.3, 1] + [0, 1], points * [1, 0.8] - [2, 0]])
    assert registration.spread(fields, landmarks) == pytest.approx(0, abs=1e-6)
    assert registration.spread(0 * fields, np.array([points, points + np.array([6, 8])])) == 5


def test_the_comparison_reports_spread_beside_the_scores():
    result = fb.compare_registrations(*fb.draw_phantoms(12, 64), references=[3], count=50)
    assert list(result.spread) == list(result.scores)
    assert len(result.differences) == 2 * 15
    for method in [*registration.METHODS, "pairwise to 3"]:
        assert 0 < result.spread[method] < result.spread["unregistered"]


def test_the_faces_score_as_an_independent_prototype_did(dataset):
    faces = dataset("london-faces")
    model = fb.build_model(faces / "images", faces / "landmarks.csv", first=36)
    scores = fb.evaluate_model(model.training, model.sample(), mask=model.mask)
    assert model.mask.sum() == 9949
    assert (scores.specificity, scores.generalisation) == pytest.approx((11.90, 8.82), abs=0.25)
