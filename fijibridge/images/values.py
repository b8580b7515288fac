"""What a segmentation's stored values mean. Every command and both engines decide it here."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from fijibridge.core.errors import InputError
from fijibridge.images.planes import Planes
from fijibridge.images.segmentation import Kind, float32_below
from fijibridge.images.stack import Meaning, Stack
from fijibridge.images.survey import Survey

_OVERSHOOT = 1e-3  # what resampling or half-precision rounding adds to a probability
_ASK_FOR_KIND = "state `kind` (binary, probability, labels or raw), or the object's values as `foreground`"


def interpret(
    planes: Planes,
    kind: Kind | None = None,
    foreground: Sequence[float] | None = None,
    invert: bool | None = None,
    *,
    reference: bool = False,
    ignore: float | None = None,
    threshold: float | None = None,
) -> Stack:
    """Decide what `planes` holds, or refuse where that is unclear.

    A reference always comes out as binary or labels: a probability is cut at 0.5, and raw values at `threshold`.
    """
    survey = Survey(planes, ignore)
    if foreground is not None:
        meaning = _classes(survey, kind, foreground)
    else:
        plain_mask = reference and kind != "labels" and survey.low == 0 and survey.two_valued
        meaning = _BUILDERS["binary" if plain_mask else kind or _detect(survey)](survey)
        if kind is None and meaning.kind == "labels" and survey.two_valued:
            question = f"{planes.image.name} holds only {survey.low:g} and {survey.high:g}; {_ASK_FOR_KIND}."
            meaning = replace(meaning, unclear_objects=question)
    if invert:
        meaning = _inverted(meaning, planes.image.name)
    if reference and meaning.kind in ("probability", "raw"):
        meaning = _cut(meaning, planes.image.name, 0.5 if meaning.kind == "probability" else threshold)
    return Stack(planes, meaning, ignore)


def interpret_mask(planes: Planes, slices: int) -> Stack:
    """A mask or a region: whatever is not 0. A single plane serves all `slices`."""
    Survey(planes)  # refuses NaN
    meaning = Meaning("binary", "inside where not 0", lambda values: values != 0)
    return Stack(planes, meaning, repeats=slices if planes.shape[0] == 1 else 1)


def _detect(survey: Survey) -> Kind:
    low, high, dtype, name = survey.low, survey.high, survey.planes.dtype, survey.planes.image.name
    if dtype.kind == "f" and low >= -_OVERSHOOT and high <= 1 + _OVERSHOOT:
        return "probability"
    if not np.isfinite([float(low), float(high)]).all():
        raise InputError(f"{name} holds infinite values; state `kind` raw to cut them at a threshold.")
    if low == high or (survey.two_valued and low <= 0 <= high):
        return "binary"
    if not survey.whole:
        raise InputError(f"{name} holds fractions from {low:g} to {high:g}; state `kind` raw, with a threshold.")
    full_scale = full_scale_of(dtype)
    if survey.two_valued:
        return "probability" if full_scale and 0 < 2 * low < full_scale < 2 * high else "labels"
    if not full_scale and (low < 0 or not 128 <= high <= 255):
        return "labels"

    from fijibridge.images.structure import judge

    verdict = judge(survey, full_scale or 255)
    if full_scale and verdict:
        return verdict
    if not full_scale and verdict != "probability":
        return "labels"
    raise InputError(f"{name} ({dtype}, {low:g} to {high:g}) may be labels, classes or grey values; {_ASK_FOR_KIND}.")


def full_scale_of(dtype: np.dtype) -> int | None:
    """The stored value of probability 1, for the integer types in which probabilities are kept."""
    return int(np.iinfo(dtype).max) if dtype.kind in "iu" and dtype.itemsize <= 2 else None


def _binary(survey: Survey) -> Meaning:
    low, high = survey.low, survey.high
    if survey.planes.dtype.kind == "b":  # Pillow's booleans hold 255, which a kernel would not take for true
        return Meaning("binary", "binary", lambda values: values.view(np.uint8) != 0)
    if low != high and survey.two_valued:
        chosen = high or low
        return Meaning("binary", f"binary, objects are {chosen:g}", lambda values: values == chosen)
    return Meaning("binary", "binary, objects are above 0", lambda values: values > 0)


def _probability(survey: Survey) -> Meaning:
    scale = (full_scale_of(survey.planes.dtype) if survey.high > 1 else None) or 1
    if survey.low < -_OVERSHOOT or survey.high > scale + _OVERSHOOT:
        raise InputError(
            f"{survey.planes.image.name} runs from {survey.low:g} to {survey.high:g}, so it is no probability; "
            "state `kind` raw, with a threshold in those units."
        )
    if scale > 1:
        return Meaning("probability", f"probability, value / {scale}", lambda v: np.divide(v, scale, dtype=np.float32))
    if survey.low < 0 or survey.high > 1:
        return Meaning("probability", "probability", lambda values: _float32(values).clip(0, 1))
    return Meaning("probability", "probability", _float32)


def _labels(survey: Survey) -> Meaning:
    if not survey.whole:
        raise InputError(f"{survey.planes.image.name} holds values that are not whole, so its `kind` is not labels.")
    if survey.planes.dtype.kind in "iu":
        return Meaning("labels", "labels", lambda values: values)
    integer = np.int32 if max(-survey.low, survey.high) < 2**31 else np.int64
    return Meaning("labels", "labels", lambda values: values.astype(integer))


def _raw(survey: Survey) -> Meaning:
    return Meaning("raw", f"raw values from {survey.low:g} to {survey.high:g}", _float32)


_BUILDERS = {"binary": _binary, "probability": _probability, "labels": _labels, "raw": _raw}


def _float32(values: np.ndarray) -> np.ndarray:
    return values.astype(np.float32, copy=False)


def _classes(survey: Survey, kind: Kind | None, foreground: Sequence[float]) -> Meaning:
    name, listed = survey.planes.image.name, ", ".join(f"{value:g}" for value in foreground)
    if kind in ("probability", "raw") or not (survey.whole or survey.two_valued):
        raise InputError(
            f"`foreground` picks classes, but {name} holds grey values; state it for the other input only."
        )
    # A class may be absent from an image, but 1 against a mask of 255, or the reverse, was meant for the other input.
    mask_like = survey.low == 0 < survey.high and max(survey.high, *foreground) >= 255 and survey.two_valued
    if mask_like and not {0, survey.high} & set(foreground):
        raise InputError(f"{name} holds only 0 and {survey.high:g}, so its `foreground` cannot be {listed}.")
    return Meaning("binary", f"binary, objects are {listed}", lambda values: np.isin(values, foreground))


_TURNS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "binary": np.logical_not,
    "probability": lambda values: 1 - values,
    "raw": np.negative,
}


def _inverted(meaning: Meaning, name: str) -> Meaning:
    if meaning.kind == "labels":
        raise InputError(f"{name} holds labels, which `invert` cannot turn round; use `foreground`.")
    turn = _TURNS[meaning.kind]
    words = f"{meaning.words}, then inverted"
    return Meaning(meaning.kind, words, lambda values: turn(meaning.convert(values)), meaning.kind == "raw")


def _cut(meaning: Meaning, name: str, threshold: float | None) -> Meaning:
    if threshold is None:
        raise InputError(f"{name} is the reference, and raw values have no one threshold here; make it binary first.")
    level = float32_below(-threshold if meaning.negated else threshold)
    return Meaning("binary", f"{meaning.words}, cut at {threshold:g}", lambda values: meaning.convert(values) > level)
