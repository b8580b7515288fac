"""From a case that fails to one that fails and cannot lose a row, a column, a pixel or a grey value."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from fijibridge.parity.case import Case

_PIXELS_TO_EDIT = 512  # a larger image is only cropped


def shrink(case: Case, fail: Callable[[Sequence[Case]], Iterable[bool]]) -> Case:
    """`fail` judges a batch at a time, so that a port's program starts once a step."""
    while True:
        simpler = sorted((one for one in _variations(case) if complexity(one) < complexity(case)), key=complexity)
        batch = [replace(one, name=f"shrunk-{index}") for index, one in enumerate(simpler)]
        failing = next((one for one, fails in zip(batch, fail(batch), strict=True) if fails), None) if batch else None
        if failing is None:
            return replace(case, name="shrunk")
        case = failing


def complexity(case: Case) -> tuple[int, ...]:
    greys = np.count_nonzero((case.proposal != 0) & (case.proposal != 1))
    objects = np.count_nonzero(case.reference) + np.count_nonzero(case.proposal)
    return case.reference.size, case.mask is not None, int(greys), case.threshold != 0.5, int(objects)


def _variations(case: Case) -> Iterator[Case]:
    small = case.reference.size <= _PIXELS_TO_EDIT
    if case.reference.shape != case.proposal.shape:
        return
    for axis, length in enumerate(case.reference.shape):
        cuts = [length >> power for power in range(1, length.bit_length())]
        dropped = [*(slice(0, cut) for cut in cuts), *(slice(length - cut, length) for cut in cuts)]
        for part in dropped + [slice(line, line + 1) for line in range(1, length - 1) if small]:
            yield _with(case, {role: np.delete(image, part, axis) for role, image in case.images.items()})
    yield replace(case, mask=None)
    yield replace(case, threshold=0.5)
    cut = case.proposal.astype(np.float64) > case.threshold
    yield replace(case, proposal=cut.astype(case.proposal.dtype), threshold=0.5)
    for pixel in np.ndindex(case.reference.shape if small else (0,)):
        for values in ({"reference": 0}, {"proposal": 0}, {"proposal": 1}, {"reference": 0, "proposal": 0}):
            edited = {role: case.images[role].copy() for role in values}
            for role, value in values.items():
                edited[role][pixel] = value
            yield _with(case, edited)


def _with(case: Case, images: dict[str, Any]) -> Case:
    return replace(case, **images)
