"""Landmarks in text files: long and wide tables, ImageJ's Results, napari's points, .pts and bare coordinates."""

import math
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from natsort import natsorted

from fijibridge.core.errors import InputError
from fijibridge.core.tables import Row, read_table, read_text

_IMAGE_COLUMNS = (
    "image",
    "imagename",
    "imageid",
    "file",
    "filename",
    "path",
    "subject",
    "specimen",
    "label",
    "name",
    "id",
)
_POINT_COLUMNS = ("point", "pointid", "pointindex", "landmark", "landmarkid", "landmarkindex", "keypoint")
_SLICE_COLUMNS = ("slice", "frame")
_HEADER_LINES = 50

# What the ROI Manager calls a ROI that has no name: its slice, if any, and its place.
ROI_NUMBERS = re.compile(r"(^|:)((?P<slice>\d{4,})-)?\d{4,}-\d{4,}(-\d+)?(?=$|:)")


class PointSet(NamedTuple):
    """One image's (x, y) landmarks, and what the file says about which image that is."""

    points: np.ndarray
    label: str = ""
    position: float | None = None


def read_text_points(path: Path, pixel_size: tuple[float, float]) -> list[PointSet]:
    """The point sets of one text file. ImageJ's Results are in calibrated units, and are divided by `pixel_size`."""
    text = read_text(path)
    lines = text.splitlines()
    if path.suffix.lower() == ".pts" or not re.search("[xy]|axis-", text, re.IGNORECASE):
        return [PointSet(_bare_points(path, lines))]
    for separators in (r"[,;\t|]", r"\s"):
        for line in lines[:_HEADER_LINES]:
            if pairs := _coordinate_columns(
                cell.strip().strip('"').strip() for cell in re.split(separators, line.lower())
            ):
                rows = read_table(path, pairs[0])
                measured = re.match(r" [,;\t]", line) or (rows and {"area", "mean"} & rows[0].cells.keys())
                return _table_points(path, rows, pairs, pixel_size if measured else (1, 1))
    raise InputError(f"{path} needs a header row with the columns image, x and y, or image, x1, y1, x2, y2 and so on.")


def _coordinate_columns(header: Iterable[str]) -> list[tuple[str, str]]:
    names = list(header)
    for pair in (("x", "y"), ("axis-2", "axis-1"), ("axis-1", "axis-0")):
        if set(pair) <= set(names):
            return [pair]
    pairs = [(name, f"y{name[1:]}") for name in names if name.startswith("x")]
    pairs += [(name, f"{name[:-1]}y") for name in names if name.endswith("x")]
    return natsorted(pair for pair in pairs if pair[1] in names)


def _numbers(path: Path, cells: list[tuple[int, str]]) -> np.ndarray:
    """Cells, each with its line, as numbers. A comma is a decimal mark where it cannot be anything else."""
    commas = [(line, cell) for line, cell in cells if "," in cell]
    thousands = len(commas) < len(cells) and all(re.fullmatch(r"[1-9],\d{3}", cell) for _, cell in commas)
    if commas and (thousands or any("." in cell for _, cell in cells)):
        line, cell = commas[0]
        raise InputError(
            f"{path}, line {line}: {cell!r} is ambiguous; use one decimal mark and no thousands separator."
        )
    numbers = np.empty(len(cells))
    for index, (line, cell) in enumerate(cells):
        try:
            numbers[index] = float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
        except ValueError:
            numbers[index] = math.nan
        if not math.isfinite(numbers[index]):
            raise InputError(f"{path}, line {line}: {cell!r} is not a number; every image needs every landmark.")
    return numbers


def _bare_points(path: Path, lines: list[str]) -> np.ndarray:
    cells, stated = [], None
    for number, line in enumerate(lines, 1):
        if heading := re.match(r"\s*n_points\s*:\s*(\d+)", line):
            stated = int(heading[1])
        elif (line := line.strip("{} \t")) and not re.match(r"#|//|\w+\s*:", line):
            pair = re.split(r",?[;\s]+", line) if re.search(r"[;\s]", line) else line.split(",")
            if len(pair) != 2:
                raise InputError(
                    f"{path}, line {number}: expected x and y alone, or a header row that names the columns."
                )
            cells += [(number, cell) for cell in pair]
    if stated not in (None, len(cells) // 2):
        raise InputError(f"{path} says n_points: {stated}, but has {len(cells) // 2} points.")
    return _numbers(path, cells).reshape(-1, 2)


def _column(row: Row, wanted: Iterable[str]) -> str | None:
    """The first of the `wanted` columns that the table has, however its words are joined."""
    columns = {re.sub(r"[\W_]", "", name): name for name in row.cells}
    return next((columns[name] for name in wanted if name in columns), None)


def _table_points(
    path: Path, rows: list[Row], pairs: list[tuple[str, str]], unit: tuple[float, float]
) -> list[PointSet]:
    if not rows:
        return []
    cells = [(row.line, row.cells[column]) for row in rows for pair in pairs for column in pair]
    points = _numbers(path, cells).reshape(len(rows), len(pairs), 2) / unit
    image = _column(rows[0], _IMAGE_COLUMNS)
    labels = [
        ROI_NUMBERS.sub("", row.cells[image]) if image == "label" else row.cells.get(image or "", "") for row in rows
    ]
    positions: list[float | None] = [None] * len(rows)
    for column in ("axis-0",) if pairs[0][0] == "axis-2" else _SLICE_COLUMNS:
        if len({row.cells.get(column) for row in rows}) > 1:
            positions = _numbers(path, [(row.line, row.cells[column]) for row in rows]).tolist()
    if len(pairs) > 1:
        _check_paired(path, rows[0], pairs)
        return list(map(PointSet, points, labels, positions))

    groups = _grouped(zip(labels, positions, strict=True))
    if max(map(len, groups.values())) == 1:  # the column names each point, not each image
        groups, image = _grouped(("", position) for position in positions), None
    # A column with a vaguer name is the point's if it has as many values as an image has points.
    vague = (name for name in ("label", "name", "id") if name != image and name in rows[0].cells)
    fitting = (name for name in vague if len({row.cells[name] for row in rows}) * len(groups) == len(rows))
    if point := _column(rows[0], _POINT_COLUMNS) or next(fitting, None):
        _order_by_point(path, rows, point, groups.values())
    return [PointSet(points[indices, 0], *key) for key, indices in groups.items()]


def _check_paired(path: Path, row: Row, pairs: list[tuple[str, str]]) -> None:
    paired = {name for pair in pairs for name in pair}
    for name in row.cells.keys() - paired:
        if re.fullmatch(r"[xy][\W_]?\d+|.*[\W_\d][xy]", name):
            raise InputError(f"{path}: the column {name!r} has no partner; each landmark needs an x and a y.")


def _grouped(keys: Iterable[tuple[str, float | None]]) -> dict[tuple[str, float | None], list[int]]:
    groups: dict[tuple[str, float | None], list[int]] = {}
    for index, key in enumerate(keys):
        groups.setdefault(key, []).append(index)
    return groups


def _order_by_point(path: Path, rows: list[Row], column: str, groups: Iterable[list[int]]) -> None:
    """Sort each image's rows by the name of the point, which must be the same names for every image."""
    names = natsorted({row.cells[column] for row in rows})
    for indices in groups:
        found: dict[str, int] = {}
        for index in indices:
            if found.setdefault(name := rows[index].cells[column], index) != index:
                raise InputError(
                    f"{path}, line {rows[index].line}: point {name!r} comes twice for one image; "
                    "give each once, and name the image in a column called image."
                )
        if missing := [name for name in names if name not in found]:
            line = next(row.line for row in rows if row.cells[column] == missing[0])
            raise InputError(
                f"{path}: line {line} has a point {missing[0]!r}, which the image on line {rows[indices[0]].line} "
                "lacks; every image needs every landmark."
            )
        indices[:] = [found[name] for name in names]
