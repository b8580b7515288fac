"""Clamped-plate splines: smooth warps of the unit disc that vanish, with their slope, on its circle."""

import numpy as np

KNOTS = 25
_KNOT_RADIUS = 0.9
_KNOT_GAP = 0.15
_PIECE = 2048  # pixels whose distances to the knots stay in the cache


def green(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The disc's biharmonic Green's function between each point of `x` and each of `y`.

    With q the squared distance and P = (1 - |x|²)(1 - |y|²), it is (P - q ln(1 + P / q)) / 2, and 0 outside the disc.
    """
    q = np.subtract.outer(x[:, 0], y[:, 0]) ** 2 + np.subtract.outer(x[:, 1], y[:, 1]) ** 2
    p = np.outer(*(np.maximum(1 - (points**2).sum(axis=1), 0) for points in (x, y)))
    return (p - q * np.log1p(p / np.maximum(q, 1e-300))) / 2


def displacement(points: np.ndarray, knots: np.ndarray, moves: np.ndarray) -> np.ndarray:
    """How far the spline that shifts each knot by its move shifts each of `points`."""
    return np.einsum("pk,ak->pa", green(points, knots), np.linalg.solve(green(knots, knots), moves).T.copy())


def random_field(shape: tuple[int, ...], random: np.random.Generator) -> np.ndarray:
    """A warp of the disc inscribed in an image, as x and y shifts (2 x rows x columns) of mean length one pixel."""
    knots = np.empty((0, 2))
    while len(knots) < KNOTS:
        knot = random.uniform(-_KNOT_RADIUS, _KNOT_RADIUS, 2)
        if np.hypot(*knot) < _KNOT_RADIUS and np.all(np.hypot(*(knots - knot).T) > _KNOT_GAP):
            knots = np.vstack([knots, knot])
    angles, lengths = random.uniform(0, 2 * np.pi, KNOTS), np.abs(random.normal(1, 0.25, KNOTS))
    moves = lengths[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    y, x = ((np.arange(size) - (size - 1) / 2) / ((min(shape) - 1) / 2) for size in shape)
    pixels = np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2)
    pieces = np.array_split(pixels, 1 + len(pixels) // _PIECE)
    field = np.concatenate([displacement(piece, knots, moves) for piece in pieces]).T.reshape(2, *shape)
    return (field / np.hypot(*field).mean()).astype(np.float32, order="C")


def least_jacobian(field: np.ndarray) -> float:
    """The smallest determinant of the map x -> x + field(x). The map folds where it is negative."""
    (x_by_y, y_by_y), (x_by_x, y_by_x) = np.gradient(field, axis=(1, 2))
    return float(((1 + x_by_x) * (1 + y_by_y) - x_by_y * y_by_x).min())
