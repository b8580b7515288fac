"""From typed pixels to errors: connected groups of one type and one colour."""

from typing import NamedTuple

import numpy as np

from fijibridge.core.kernels import kernel
from fijibridge.topology.grid import Grid
from fijibridge.warping import types

_OPENINGS = types.HOLE_ADDITION | types.CAVITY_ADDITION | types.TUNNEL_ADDITION
_IS_OBJECT, _JOINS_AT_CORNERS = 16, 32  # above the number of the flag's bit


class Groups(NamedTuple):
    """Errors in the order of their first pixels. Error n has ``members[starts[n]:starts[n + 1]]``."""

    members: np.ndarray
    starts: np.ndarray
    flags: np.ndarray


def group_pixels(grid: Grid, positions: np.ndarray, flags: np.ndarray, colours: np.ndarray) -> Groups:
    """Merges, and openings in objects, lie along background and so join at corners; the rest join at faces."""
    at_corners = (flags == types.MERGE) | (colours & (flags & _OPENINGS != 0))
    classes = np.zeros(grid.size, np.uint8)
    classes[positions] = np.bitwise_count(flags - 1) + 1 + _IS_OBJECT * colours + _JOINS_AT_CORNERS * at_corners
    members, starts, firsts = np.empty_like(positions), np.empty(positions.size + 1, np.int64), np.empty_like(positions)
    count = _flood(classes, positions, grid.face_steps, grid.all_steps, members, starts, firsts)
    return Groups(members, starts[: count + 1].copy(), flags[firsts[:count]])


@kernel
def _flood(
    classes: np.ndarray,
    positions: np.ndarray,
    face_steps: np.ndarray,
    all_steps: np.ndarray,
    members: np.ndarray,
    starts: np.ndarray,
    firsts: np.ndarray,
) -> int:
    count = head = tail = 0
    for index in range(len(positions)):
        own = classes[positions[index]]
        if own == 0:
            continue
        steps = all_steps if own & _JOINS_AT_CORNERS else face_steps
        starts[count], firsts[count], members[tail], classes[positions[index]] = tail, index, positions[index], 0
        count += 1
        tail += 1
        while head < tail:
            for step in steps:
                near = members[head] + step
                if classes[near] == own:
                    classes[near], members[tail] = 0, near
                    tail += 1
            head += 1
    starts[count] = tail
    return count
