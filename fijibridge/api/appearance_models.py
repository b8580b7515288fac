"""Building linear appearance models, and the two experiments on them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from fijibridge.api.appearance import check_alpha, score_against
from fijibridge.api.appearance_inputs import (
    Channel,
    Training,
    as_numbers,
    load_mask,
    load_training,
    named,
    require_flat,
)
from fijibridge.api.options import check_choice, check_number
from fijibridge.appearance import drawn, mesh, registration
from fijibridge.appearance.comparison import ModelComparison, compare
from fijibridge.appearance.model import AppearanceModel, build, dense_shapes, landmark_shapes, whole_number
from fijibridge.appearance.scores import ModelScores
from fijibridge.appearance.shuffle import offsets
from fijibridge.appearance.validation import Validation, validate
from fijibridge.core.errors import InputError
from fijibridge.core.provenance import Provenance


def draw_phantoms(count: int = 36, size: int = 96, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Head-like 8-bit images that vary in shape and brightness, and 48 exact landmarks in each.

    Examples
    --------
    >>> images, landmarks = draw_phantoms(5, 64)
    >>> images.shape, landmarks.shape
    ((5, 64, 64), (5, 48, 2))
    """
    return drawn.draw(whole_number("count", count, 1), whole_number("size", size, 16), whole_number("seed", seed, 0))


def _aligned(training: Training) -> Training:
    require_flat(training.images)
    if training.landmarks is None:
        return training
    images, landmarks = mesh.align(training.images, training.landmarks)
    return replace(training, images=images, landmarks=landmarks)


def _landmark_shapes(training: Training) -> np.ndarray:
    if training.landmarks is None:
        raise InputError("This needs the images' landmarks.")
    return landmark_shapes(training.landmarks, training.images.shape[1:])


def _mask(mask: Any, training: Training) -> np.ndarray | None:
    """True stands for the hull of the mean landmarks, if there are any, and False for no mask."""
    shape = training.images.shape[1:]
    if mask is True and training.landmarks is not None:
        return load_mask(mesh.hull(training.landmarks.mean(axis=0), shape), shape)
    return None if isinstance(mask, bool) else load_mask(mask, shape)


def _provenance(training: Training, mask: Any, **options: Any) -> Provenance:
    if isinstance(mask, bool | None):
        described = "the hull of the mean landmarks" if mask and training.landmarks is not None else None
    else:
        described = named(mask)
    return Provenance("native", "exact", options | {"mask": described}, training.inputs)


def build_model(
    images: Any,
    landmarks: Any = None,
    *,
    fields: Any = None,
    modes: int = 15,
    origin: float = 0,
    first: int | None = None,
    channel: Channel = None,
) -> AppearanceModel:
    """A linear model of shape and texture, after Cootes, Edwards and Taylor (2001).

    Each image is warped to the mean shape over a triangle mesh. The modes are the principal components of the joint
    vectors ``(w * shape, texture)``, where w gives shape the same total variance as texture.

    Parameters
    ----------
    images
        Two or more 2D images of one size: a stack, a folder or a list.
    landmarks
        An array of images x points x (x, y); a CSV table; point ROIs; or a folder with a file an image. The images
        are first aligned to the mean landmarks by affine maps, and the model's `training` holds the aligned ones.
    fields
        In place of landmarks, a dense correspondence as `register_images` gives it.
    modes
        The most modes to keep. n images have at most n - 1.
    origin
        The coordinate of the first pixel's centre: 1 for landmarks from MATLAB.
    first
        Use only this many of the images.
    channel
        The channel of colour images.

    Examples
    --------
    >>> model = build_model(*draw_phantoms(10, 48), modes=4)
    >>> model.modes, [image.shape for image in model.sample(2, seed=1)]
    (4, [(48, 48), (48, 48)])
    """
    if (landmarks is None) == (fields is None):
        raise InputError("A model needs either landmarks or, from a registration, fields; give one of the two.")
    whole_number("modes", modes, 0)
    training = _aligned(load_training(images, channel, landmarks, origin, first))
    count, *shape = training.images.shape
    if fields is None:
        shapes = _landmark_shapes(training)
    else:
        fields = np.atleast_1d(as_numbers(fields, "fields"))[:first]
        if fields.shape != (count, 2, *shape) or not (abs(fields) <= max(shape)).all():
            raise InputError(f"`fields` must be {(count, 2, *shape)} x and y shifts, none longer than the image.")
        shapes = dense_shapes(fields)
    return build(training.images, shapes, modes, _mask(True, training), _provenance(training, True, modes=modes))


def evaluate_landmarks(
    images: Any,
    landmarks: Any,
    *,
    radius: float = 1.5,
    modes: int = 15,
    count: int = 1000,
    mask: Any = True,
    symmetric: bool = False,
    seed: int = 0,
    origin: float = 0,
    first: int | None = None,
    channel: Channel = None,
) -> ModelScores:
    """`build_model` and `evaluate_model` in one step: the better the landmarks correspond, the lower the scores.

    The parameters are those of `validate_measures`, with one radius.

    Examples
    --------
    >>> images, landmarks = draw_phantoms(12, 64)
    >>> careless = landmarks + np.random.default_rng(0).normal(0, 2, landmarks.shape)
    >>> evaluate_landmarks(images, landmarks).specificity < evaluate_landmarks(images, careless).specificity
    True
    """
    training = _aligned(load_training(images, channel, landmarks, origin, first))
    provenance = _provenance(training, mask, radius=radius, symmetric=symmetric, modes=modes, seed=seed)
    region = _mask(mask, training)
    model = build(training.images, _landmark_shapes(training), whole_number("modes", modes, 0), region, provenance)
    scores = score_against(training, model.sample(count, seed), radius, region, symmetric, None, None)
    return replace(scores, provenance=provenance)


def _reference(index: Any, training: Training) -> int:
    if whole_number("reference", index, 0) >= len(training.images):
        raise InputError(f"The reference must be an image's number from 0 to {len(training.images) - 1}, not {index}.")
    return int(index)


def register_images(
    images: Any, method: str = "groupwise-mean", *, reference: int | None = None, channel: Channel = None
) -> np.ndarray:
    """A dense correspondence across roughly aligned 2D images, by a demons optimiser on their local contrast.

    Parameters
    ----------
    images, channel
        As for `build_model`.
    method
        What each image is registered to: one reference ("pairwise"), the mean of the others ("groupwise-mean"), or
        its reconstruction by five principal components of the others ("groupwise-model").
    reference
        For "pairwise", an image's number from 0; by default the image nearest to the mean.

    Returns
    -------
    ndarray
        Images x 2 x rows x columns. In image i, the common point (x, y) lies at ``(x, y) + fields[i, :, y, x]``.

    Examples
    --------
    >>> register_images(draw_phantoms(4, 32)[0], "pairwise").shape
    (4, 2, 32, 32)
    """
    if check_choice("method", method, registration.METHODS) != "pairwise" and reference is not None:
        raise InputError("Only the pairwise method has a reference.")
    training = _aligned(load_training(images, channel))
    return registration.register(
        training.images, method, None if reference is None else _reference(reference, training)
    )


def validate_measures(
    images: Any,
    landmarks: Any,
    *,
    levels: Sequence[float] = (0, 0.25, 0.5, 1, 2, 3, 4),
    radii: Sequence[float] = (1, 1.5, 2.1, 3.7),
    repeats: int = 10,
    modes: int = 15,
    count: int = 1000,
    mask: Any = True,
    symmetric: bool = False,
    seed: int = 0,
    origin: float = 0,
    first: int | None = None,
    channel: Channel = None,
) -> Validation:
    """Check that specificity and generalisation rise as a set of images is misregistered.

    At each level d, every image gets a random clamped-plate-spline warp while its landmarks stay, and the model is
    rebuilt and scored. A measure Q's sensitivity is the mean over d > 0 of ``(Q(d) - Q(0)) / (d * standard error)``.

    Parameters
    ----------
    images, landmarks, modes, origin, first, channel
        As for `build_model`.
    levels
        Mean displacements in pixels. Level 0 is always run.
    radii, symmetric
        The shuffle distances to score with.
    repeats, count, seed
        How many sets of warps, how many synthetic images from each model, and the seed of both.
    mask
        True for the convex hull of the mean landmarks, False for the whole image, or a mask in the aligned frame.

    Examples
    --------
    >>> validate_measures(*draw_phantoms(12, 64), levels=[1, 2], radii=[1.5], repeats=1, count=50)
    Validation(levels=(0.0, 1.0, 2.0), radii=(1.5,); 2 of 2 curves rise)
    """
    steps = tuple(sorted({0.0, *(check_number("levels", level) for level in np.ravel(levels).tolist())}))
    if steps[0] < 0 or len(steps) < 2 or not np.size(radii):
        raise InputError("The validation needs a radius and a level above 0; no level can be negative.")
    options: dict[str, Any] = {
        "levels": steps,
        "radii": tuple(check_number("radii", radius) for radius in np.ravel(radii).tolist()),
        "repeats": whole_number("repeats", repeats, 1),
        "modes": whole_number("modes", modes, 0),
        "count": whole_number("count", count, 1),
        "symmetric": symmetric,
        "seed": whole_number("seed", seed, 0),
    }
    training = _aligned(load_training(images, channel, landmarks, origin, first))
    provenance = _provenance(training, mask, **options)
    return validate(training.images, _landmark_shapes(training), _mask(mask, training), provenance, **options)


def compare_registrations(
    images: Any,
    landmarks: Any = None,
    *,
    references: Sequence[int] = (),
    radius: float = 1.5,
    modes: int = 15,
    count: int = 1000,
    mask: Any = True,
    symmetric: bool = False,
    alpha: float = 0.05,
    seed: int = 0,
    origin: float = 0,
    first: int | None = None,
    channel: Channel = None,
) -> ModelComparison:
    """Build a model by each method of `register_images`, and compare them as `compare_models` does.

    The result also has "unregistered", the model with no correspondence but the affine alignment, and "landmarks".
    The methods never see the landmarks, so the result's `spread` checks them apart from the two measures.

    Parameters
    ----------
    images, landmarks, modes, origin, first, channel
        As for `build_model`. Without landmarks the images must be aligned already, and there is no spread.
    references
        Further images, numbered from 0, to try as the pairwise method's reference.
    radius, count, mask, symmetric, seed, alpha
        As for `validate_measures` and `compare_models`.

    Examples
    --------
    >>> list(compare_registrations(*draw_phantoms(6, 32), count=20).scores)
    ['unregistered', 'pairwise', 'groupwise-mean', 'groupwise-model', 'landmarks']
    """
    check_alpha(alpha)
    for name, value, lowest in (("modes", modes, 0), ("count", count, 1), ("seed", seed, 0)):
        whole_number(name, value, lowest)
    training = _aligned(load_training(images, channel, landmarks, origin, first))
    images, landmarks, shape = training.images, training.landmarks, training.images.shape[1:]
    offsets(radius, shape)  # refuses a bad radius before the slow part
    region, typical = _mask(mask, training), registration.most_typical(images)
    options = {"radius": radius, "modes": modes, "count": count, "symmetric": symmetric, "alpha": alpha, "seed": seed}
    provenance = _provenance(training, mask, reference=typical, **options)

    runs: dict[str, tuple[str, int] | None] = {"unregistered": None, "pairwise": ("pairwise", typical)}
    runs |= {f"pairwise to {index}": ("pairwise", _reference(index, training)) for index in references}
    runs |= {method: (method, typical) for method in registration.METHODS[1:]}
    shapes, spread = {}, {}
    for name, run in runs.items():
        fields = registration.register(images, *run) if run else np.zeros((len(images), 2, *shape), np.float32)
        shapes[name] = dense_shapes(fields)
        if landmarks is not None:
            spread[name] = registration.spread(fields, landmarks)
    if landmarks is not None:
        shapes["landmarks"], spread["landmarks"] = _landmark_shapes(training), 0.0

    scores = {}
    for name, points in shapes.items():
        samples = build(images, points, modes, region, provenance).sample(count, seed)
        scores[name] = score_against(training, samples, radius, region, symmetric, None, None)
    return compare(scores, spread, alpha, provenance)
