"""Betti numbers, with objects connected through faces and background through corners too."""

import numpy as np

from fijibridge.topology.labelling import Pieces


def betti_numbers(objects: np.ndarray) -> tuple[int, ...]:
    """(objects, holes) of a 2D bool image; (objects, tunnels, cavities) of a 3D one."""
    count, euler = Pieces(objects).count, _euler_characteristic(objects, 0)
    if objects.ndim == 2:
        return count, count - euler
    cavities = Pieces(np.pad(~objects, 1, constant_values=True), full=True).count - 1
    return count, count + cavities - euler, cavities


def _euler_characteristic(cells: np.ndarray, axis: int) -> int:
    """Points - edges + squares - cubes, a cell being there when all its pixels are."""
    if axis == cells.ndim:
        return int(np.count_nonzero(cells))
    before = (slice(None),) * axis
    joined = cells[*before, 1:] & cells[*before, :-1]
    return _euler_characteristic(cells, axis + 1) - _euler_characteristic(joined, axis + 1)
