"""Letting chosen types of change happen, so that they cost nothing."""

from typing import Any

import numpy as np

from fijibridge.core.kernels import kernel
from fijibridge.topology.cuts import flood_pieces, flood_space
from fijibridge.topology.grid import Grid, bit_at, neighbourhood, values_at
from fijibridge.topology.simple import topological_numbers
from fijibridge.warping.descent import Descent, settle
from fijibridge.warping.exact_types import exact_types, flip_type
from fijibridge.warping.types import HOLE_ADDITION, HOLE_DELETION


def flip_allowed(grid: Grid, words: np.ndarray, descent: Descent, allowed: int) -> None:
    """Go on with a finished descent until no pixel is left whose type is among the flags `allowed`."""
    order, space = descent.waiting.order, flood_space(grid)
    while True:
        ranks = np.flatnonzero(values_at(descent.waiting.unflipped, order))
        flags = exact_types(grid, words, order[ranks])
        wanted = flags & allowed != 0
        if not wanted.any():
            return
        of_holes = flags[wanted] & (HOLE_ADDITION | HOLE_DELETION) != 0
        steps = grid.all_steps, grid.face_steps
        descent.flip_count = _flip_each(
            descent.state, descent.flip_count, ranks[wanted], of_holes, allowed, steps, space
        )


@kernel
def _flip_each(
    state: Any,
    flip_count: int,
    ranks: np.ndarray,
    of_holes: np.ndarray,
    allowed: int,
    steps: tuple[np.ndarray, np.ndarray],
    space: Any,
) -> int:
    """Each flip can change the others' types (the second cut of a ring is a split), so each is typed again."""
    words, strides, _, table, (order, unflipped, _, _, _, _), _, _ = state
    ndim, none, background, foreground = len(strides) + 1, np.int64(0), np.int64(0), np.int64(1)
    for index in range(len(ranks)):
        position = np.int64(order[ranks[index]])
        if not bit_at(unflipped, position):
            continue
        local = topological_numbers(neighbourhood(words, position, strides), table, ndim)
        backgrounds, objects = local
        if objects > 1 and of_holes[index]:
            # A flood is quick to show that pieces are apart, and in the plane either colour tells the other's number.
            backgrounds = flood_pieces(words, position, background, steps[0], steps[0], none, none, space)
            objects += 1 - backgrounds
        elif objects > 1:
            objects = flood_pieces(words, position, foreground, steps[1], steps[1], none, none, space)
        if objects == 1 and backgrounds > 1 and ndim == 3:  # in 2D, an object's loop always parts the background
            backgrounds = flood_pieces(words, position, background, steps[0], steps[0], none, none, space)
        if flip_type(bit_at(words, position) == 1, local, (backgrounds, objects), ndim) & allowed:
            flip_count = settle(state, flip_count, position)
    return flip_count
