"""Reading landmarks, and deciding which image each set of them belongs to."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from natsort import natsorted, ns
from roifile import ROI_TYPE

from fijibridge.appearance.landmark_tables import ROI_NUMBERS, PointSet, read_text_points
from fijibridge.core.errors import InputError
from fijibridge.core.paths import is_roi_file
from fijibridge.images.rois import read_rois

_FOLDER_SUFFIXES = (".pts", ".roi", ".csv", ".tsv", ".txt")  # a folder is read for the first of these that it holds


def read_landmarks(path: Path, count: int, names: Sequence[str], pixel_size: tuple[float, float]) -> np.ndarray:
    """Images x points x (x, y), from one file or a folder with a file an image, in the order of the `count` images."""
    sets = _read_folder(path, pixel_size) if path.is_dir() else _read_file(path, pixel_size)
    if not any(len(each.points) for each in sets):
        raise InputError(f"{path} holds no landmarks.")
    sets = _matched(path, sets, count, names)
    for index, each in enumerate(sets):
        if len(each.points) != len(sets[0].points):
            first, other = (names[at] if names else f"image {at + 1}" for at in (0, index))
            raise InputError(
                f"{path}: {first} has {len(sets[0].points)} landmarks but {other} has {len(each.points)}; "
                "every image needs the same ones, in the same order."
            )
    return np.stack([each.points for each in sets])


def _read_file(path: Path, pixel_size: tuple[float, float]) -> list[PointSet]:
    return _read_rois(path) if is_roi_file(path) else read_text_points(path, pixel_size)


def _read_folder(folder: Path, pixel_size: tuple[float, float]) -> list[PointSet]:
    visible = natsorted(
        (path for path in folder.iterdir() if not path.name.startswith(".")), alg=ns.PATH | ns.IGNORECASE
    )
    for suffix in _FOLDER_SUFFIXES:
        if files := [path for path in visible if path.suffix.lower() == suffix]:
            sets = [(file, _read_file(file, pixel_size)) for file in files]
            return [
                each._replace(label=file.stem) if len(found) == 1 else each for file, found in sets for each in found
            ]
    raise InputError(f"{folder} has no landmark files ({', '.join(_FOLDER_SUFFIXES)}).")


def _read_rois(path: Path) -> list[PointSet]:
    """One set for each point ROI, except that the points of one slice are one set, whichever ROIs they are in."""
    loose: list[PointSet] = []
    slices: dict[int, list[np.ndarray]] = {}
    for roi in read_rois(path):
        if roi.roitype != ROI_TYPE.POINT:
            raise InputError(
                f"{path}: the ROI {roi.name!r} is not a point ROI; mark landmarks with the multi-point tool."
            )
        points = np.asarray(roi.coordinates(), float)
        numbered = ROI_NUMBERS.match(roi.name)
        position = max(roi.position, roi.z_position, roi.t_position) or int((numbered and numbered["slice"]) or 0)
        if roi.counter_positions is not None and roi.counter_positions.all() and np.ptp(roi.counter_positions):
            positions = roi.counter_positions
        elif position > 0:
            positions = np.full(len(points), position)
        else:
            positions = np.zeros(len(points), int) if roi.counter_positions is None else roi.counter_positions
        loose.append(PointSet(points, ROI_NUMBERS.sub("", roi.name)))
        for point, number in zip(points, positions.tolist(), strict=True):
            slices.setdefault(number, []).append(point)
    if len(slices) > 1 and 0 not in slices:
        return [PointSet(np.array(points), position=number) for number, points in slices.items()]
    return loose


def _spellings(label: str) -> set[str]:
    """The file names that a label may mean. ImageJ joins a window's title and a slice's label with a colon."""
    names = {re.split(r"[/\\]", part)[-1].strip() for part in label.split(":")}
    return {label, *names, *(re.sub(r"\.[A-Za-z]\w{1,3}$", "", name) for name in names)} - {""}


def _by_name(sets: list[PointSet], names: Sequence[str], key: Callable[[str], str]) -> list[list[PointSet]]:
    """For each image, the sets that name it, with its extension or else without."""
    named: dict[str, list[PointSet]] = {}
    for each in sets:
        for spelling in set(map(key, _spellings(each.label))):
            named.setdefault(spelling, []).append(each)
    return [named.get(key(name)) or named.get(key(Path(name).stem), []) for name in names]


def _matched(path: Path, sets: list[PointSet], count: int, names: Sequence[str]) -> list[PointSet]:
    """By file name, else by slice number, else in order where only one order is possible."""
    for key in (str, lambda name: name.lower().lstrip("0")) if names else ():  # spreadsheets drop leading zeros
        found = _by_name(sets, names, key)
        if all(len(each) == 1 for each in found) and len({id(each[0]) for each in found}) == count:
            return [each[0] for each in found]
    labels = [each.label for each in sets]
    counted = [int(label) if re.fullmatch(r"0|[1-9]\d{0,8}", label) else None for label in labels]
    for numbers in ([each.position for each in sets], counted):
        by_number = dict(zip(numbers, sets, strict=True))
        for first in (0, 1):
            if len(sets) == count and by_number.keys() == set(range(first, first + count)):
                return [by_number[number] for number in range(first, first + count)]

    if names and any(labels) and all(each.position is None for each in sets):
        for name, matches in zip(names, found, strict=True):
            if len(matches) != 1:
                raise InputError(f"{path} has {len(matches) or 'no'} sets of landmarks for {name}; it needs one.")
        raise InputError(f"{path} cannot tell apart images whose names differ only in their extension; rename them.")
    if len(sets) != count:
        raise InputError(
            f"{path} has landmarks for {len(sets)} image(s), but there are {count}; "
            "a table names each point's image in a column called image, label or slice."
        )
    if any(each.position is not None for each in sets):
        raise InputError(f"{path}: the slices are not numbered 1 to {count}, so they do not match the images.")
    if labels != natsorted(labels, alg=ns.PATH | ns.IGNORECASE):
        raise InputError(
            f"{path} names its images out of order, and the slices of a stack have no names to match; "
            f"give the images as a folder, or number them 1 to {count} in the table."
        )
    return sets


def checked(landmarks: np.ndarray, count: int, shape: tuple[int, ...]) -> np.ndarray:
    """The landmarks, if they can be pixel coordinates in `count` images of this shape."""
    if landmarks.ndim != 3 or len(landmarks) != count or landmarks.shape[1] < 3 or landmarks.shape[2] != 2:
        raise InputError(f"Landmarks must be {count} images x 3 or more points x (x, y), not {landmarks.shape}.")
    if not np.isfinite(landmarks).all():
        raise InputError("Some landmarks are NaN or infinite; every image needs every landmark.")
    size = np.array(shape[::-1])
    inside = ((landmarks >= -1) & (landmarks <= size)).all(axis=2).mean(axis=1)
    extent = np.ptp(landmarks, axis=1).max(axis=1)
    if len(wrong := np.flatnonzero((inside < 0.75) | (extent <= 2) | (extent > 10 * size.max()))):
        (left, top), (right, bottom) = landmarks[wrong[0]].min(axis=0), landmarks[wrong[0]].max(axis=0)
        raise InputError(
            f"The landmarks of image {wrong[0] + 1} span x {left:g} to {right:g} and y {top:g} to {bottom:g}, "
            f"which does not suit {size[0]} x {size[1]} pixels; give them in pixels, x the column and y the row."
        )
    return landmarks
