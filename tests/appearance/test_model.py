import numpy as np
import pytest
from scipy.interpolate import LinearNDInterpolator
from scipy.ndimage import map_coordinates

import fijibridge as fb
from fijibridge.appearance import mesh
from tests.appearance.oracle import noise

IMAGES, LANDMARKS = fb.draw_phantoms(8, 48)
ROWS, COLUMNS = np.indices((30, 40))


def test_the_warp_agrees_with_scipy():
    inside, frame = mesh.grid((30, 40), 5)
    target = np.vstack([inside + noise(inside.shape, float) / 50, frame])
    source = np.vstack([inside + noise(inside.shape, float, 1) / 20, frame])
    image = noise((30, 40), float)
    x, y = LinearNDInterpolator(target, source)(COLUMNS, ROWS).transpose(2, 0, 1)
    expected = map_coordinates(image, [y, x], order=1, mode="nearest")
    np.testing.assert_allclose(mesh.warp(image, source, target, mesh.triangulate(target)), expected, atol=1e-9)


def test_the_last_triangle_wins_and_flat_ones_are_skipped():
    corners = [[0, 0], [0, 20], [20, 0]]
    target = np.array([*corners, *corners, [0, 0], [5, 5], [9, 9]], float)
    source = target + np.repeat([[1, 0], [2, 0], [3, 0]], 3, axis=0)
    warped = mesh.warp(COLUMNS.astype(float), source, target, np.arange(9).reshape(3, 3))
    np.testing.assert_allclose(warped, COLUMNS + 2 * (ROWS + COLUMNS <= 20), atol=1e-12)


def test_alignment_undoes_affine_maps():
    points = np.array([[12, 10], [28, 11], [20, 20], [14, 18.0]])
    bends = np.array([[0.1, 0.05], [-0.08, 0.02]]) * np.array([1, -1])[:, None, None] + np.eye(2)
    shifts = np.array([[1, -2], [-1, 2]])
    pixels = np.stack([COLUMNS, ROWS], axis=-1)
    ramps = np.stack(
        [(pixels - shift) @ np.linalg.inv(bend) @ [2, 3] for bend, shift in zip(bends, shifts, strict=True)]
    )
    images, landmarks = mesh.align(ramps, points @ bends + shifts[:, None])
    np.testing.assert_allclose(landmarks, [points, points])
    np.testing.assert_allclose(images[:, 8:22, 8:32], [(pixels @ [2, 3])[8:22, 8:32]] * 2)


def test_the_hull():
    np.testing.assert_array_equal(mesh.hull(np.array([[0, 0], [9, 0], [0, 9], [1, 1]]), (30, 40)), ROWS + COLUMNS <= 9)


def test_the_modes_are_the_principal_components_of_weighted_shape_and_texture():
    model = fb.build_model(IMAGES.astype(float), LANDMARKS, modes=3)
    landmarks = mesh.align(IMAGES, LANDMARKS)[1]
    shapes = np.array([np.vstack([points, model.mean_shape[48:]]) for points in landmarks])
    textures = [
        mesh.warp(*pair, shapes.mean(axis=0), model.triangles) for pair in zip(model.training, shapes, strict=True)
    ]
    weight = np.sqrt(np.var(textures, axis=0).sum() / shapes.var(axis=0).sum())
    joint = np.hstack([weight * shapes.reshape(8, -1), np.reshape(textures, (8, -1))])
    _, singular, axes = np.linalg.svd(joint - joint.mean(axis=0), full_matrices=False)
    ours = np.hstack([weight * model.shape_modes.reshape(3, -1), model.texture_modes.reshape(3, -1)])
    np.testing.assert_allclose(model.variances, singular[:3] ** 2 / 7)
    np.testing.assert_allclose(abs(ours @ axes[:3].T), np.diag(singular[:3] / 7**0.5), atol=1e-6)
    assert model.explained == pytest.approx((singular[:3] ** 2).sum() / (singular**2).sum())


def test_with_no_change_of_shape_samples_have_the_training_mean_and_covariance():
    images = noise((4, 8, 8), float)
    model = fb.build_model(images, fields=np.zeros((4, 2, 8, 8)))
    assert model.modes == 3
    np.testing.assert_allclose([model.image(row * 3**0.5) for row in model.loadings], images, atol=1e-8)
    samples = np.reshape(list(model.sample(4000)), (4000, -1))
    covariance = np.cov(images.reshape(4, -1).T)
    assert np.linalg.norm(np.cov(samples.T) - covariance) < 0.06 * np.linalg.norm(covariance)
    assert abs(samples.mean(axis=0) - images.mean(axis=0).ravel()).max() < 10


def test_a_full_model_gives_back_its_training_images():
    model = fb.build_model(IMAGES, LANDMARKS)
    rebuilt = [model.image(row * 7**0.5) for row in model.loadings]
    distances = fb.evaluate_model(model.training, rebuilt, 1).distances
    assert (distances.argmin(axis=0) == range(8)).all()
    assert distances.diagonal().mean() < distances.mean() / 2  # what remains is the blur of two warps


def test_sampling_is_seeded(monkeypatch):
    model = fb.build_model(IMAGES, LANDMARKS)
    samples = model.sample(30, seed=4)
    first = list(samples)
    monkeypatch.setenv("FIJIBRIDGE_THREADS", "1")
    np.testing.assert_array_equal(list(samples), first)
    np.testing.assert_array_equal(list(model.sample(11, seed=4)), first[:11])
    assert len({image.tobytes() for image in [*first, *model.sample(30, seed=5)]}) == 60


@pytest.mark.parametrize(("dtype", "scale"), [(np.uint16, 200), (np.int16, -100), (np.float32, 1 / 255)])
def test_scores_follow_the_scale_of_the_values(dtype, scale):
    plain = fb.evaluate_landmarks(IMAGES.astype(float), LANDMARKS, count=30)
    scaled = fb.evaluate_landmarks((IMAGES * float(scale)).astype(dtype), LANDMARKS, count=30)
    assert scaled.specificity / abs(scale) == pytest.approx(plain.specificity, 1e-3)


def test_equal_images_make_a_model_of_no_modes():
    model = fb.build_model([IMAGES[0]] * 3, [LANDMARKS[0]] * 3)
    assert model.modes == 0
    np.testing.assert_array_equal(list(model.sample(2)), [IMAGES[0]] * 2)


def test_origin_and_first():
    model = fb.build_model(IMAGES, LANDMARKS + 1, origin=1, first=5)
    np.testing.assert_allclose(model.mean_shape[:48].mean(axis=0), LANDMARKS[:5].mean(axis=(0, 1)))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"landmarks": None}, "one of the two"),
        ({"landmarks": None, "fields": np.zeros((8, 48, 48, 2))}, "fields"),
        ({"landmarks": LANDMARKS[:3]}, "8 images"),
        ({"landmarks": LANDMARKS / 48}, "in pixels"),
        ({"landmarks": LANDMARKS * 6}, "in pixels"),
        ({"landmarks": LANDMARKS * np.nan}, "NaN"),
        ({"landmarks": LANDMARKS[..., [0, 0]]}, "one line"),
        ({"landmarks": [[1], [1, 2]]}, "array of numbers"),
        ({"first": 1}, "two or more"),
        ({"images": np.zeros((8, 9, 48, 48))}, "2D"),
        ({"modes": -1}, "modes"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(fb.InputError, match=message):
        fb.build_model(**{"images": IMAGES, "landmarks": LANDMARKS} | arguments)
