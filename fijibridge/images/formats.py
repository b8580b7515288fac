"""HDF5, Zarr and NIfTI, which the extra ``formats`` reads."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from fijibridge.core.errors import InputError
from fijibridge.images.attributes import calibration_along, named_axes
from fijibridge.images.image import Image, check_size, format_shape
from fijibridge.images.stored import pixels_of, stored_image

_MOST_LISTED = 20


def read_hdf5(path: Path, inside: str) -> Image:
    """The dataset `inside`, or the only image in that group or in the file."""
    h5py = _library("h5py", path)
    file = h5py.File(path, "r")  # it closes with the last of its datasets
    dataset = file.get(inside or "/")
    if not isinstance(dataset, h5py.Dataset):
        found: dict[str, Any] = {}

        def note(_: str, item: Any) -> None:
            if isinstance(item, h5py.Dataset) and item.ndim > 1 and item.dtype.kind in "biuf":
                found[item.name] = item

        (file if dataset is None else dataset).visititems(note)
        dataset = _only_image(path, found, inside if dataset is None else "")
    return stored_image(dataset, f"{path}:{dataset.name}")


def read_zarr(path: Path, inside: str) -> Image:
    """An array, the finest level of an OME-Zarr image, or the only one of these in a group."""
    zarr = _library("zarr", path)
    root = zarr.open(path, mode="r")
    node = root if not inside.strip("/") else root.get(inside.strip("/")) if isinstance(root, zarr.Group) else None
    if node is None or not (isinstance(node, zarr.Array) or _multiscale(node)):
        group = root if node is None else node
        found = dict(_zarr_images(group, zarr)) if isinstance(group, zarr.Group) else {}
        node = _only_image(path, found, inside if node is None else "")
    name = f"{path}:{node.name}" if node.path else str(path)
    if isinstance(node, zarr.Group):
        return _ome_image(node, _multiscale(node)["datasets"][0], name)
    folder = (path / node.path).absolute()
    if is_zarr(folder.parent):  # one level of an OME-Zarr image has its axes and scale in the group above
        group = zarr.open(folder.parent, mode="r")
        for level in _multiscale(group).get("datasets", ()):
            if level["path"] == folder.name:
                return _ome_image(group, level, name)
    return stored_image(node, name)


def is_zarr(folder: Path) -> bool:
    return any((folder / name).is_file() for name in ("zarr.json", ".zarray", ".zgroup"))


def read_nifti(path: Path) -> Image:
    """The voxels in stored order, i as x, after the header's scaling."""
    nibabel = _library("nibabel", path)
    file = nibabel.load(path, mmap="r")
    # After x, y, z and time, an axis holds the components of a vector.
    axes = "XYZTCQQ"[: len(file.shape)][::-1]
    check_size(str(path), file.shape[::-1], axes)
    unit = file.header.get_xyzt_units()[0]
    steps = [float(str(step)) for step in file.header.get_zooms()]  # 0.3 in float32 means 0.3
    calibration = calibration_along(axes, steps[::-1], [None if unit == "unknown" else unit] * len(axes))
    oriented = file.header["sform_code"] or file.header["qform_code"]
    directions = nibabel.aff2axcodes(file.affine)[: len(axes)] if oriented else ()
    orientation = "".join(direction or "?" for direction in directions)
    data = pixels_of(np.asanyarray(file.dataobj).T, axes, str(path))
    if isinstance(data, np.ndarray) and not data.flags.writeable:  # a small map, which would follow the file
        data = data.copy()
    return Image(data, axes, calibration, str(path), orientation=orientation)


def _library(name: str, path: Path) -> Any:
    try:
        return import_module(name)
    except ImportError as error:
        raise InputError(f"Reading {path} needs {name}; pip install 'fijibridge[formats]'.") from error


def _only_image(path: Path, found: Mapping[str, Any], missing: str) -> Any:
    """The one image of those `found`, unless the user named one that is `missing`."""
    if len(found) == 1 and not missing:
        return next(iter(found.values()))
    if not found:
        raise InputError(f"{path} has no {missing}." if missing else f"{path} holds no image.")
    names = sorted(found)
    listed = [name + _size(found[name]) for name in names[:_MOST_LISTED]] + ["..."] * (len(names) > _MOST_LISTED)
    cause = f"has no {missing}, but holds" if missing else f"holds {len(names)} images:"
    raise InputError(f"{path} {cause} {', '.join(listed)}; name one, as in {path}:{names[0]}.")


def _size(array: Any) -> str:
    return f" ({format_shape(array.shape)} {array.dtype})" if hasattr(array, "shape") else ""


def _zarr_images(group: Any, zarr: Any) -> Iterator[tuple[str, Any]]:
    yield from ((array.name, array) for _, array in group.arrays() if array.ndim > 1 and not _multiscale(group))
    for _, child in group.groups():
        if _multiscale(child):
            yield child.name, child
        yield from _zarr_images(child, zarr)


def _ome_attributes(node: Any) -> Mapping[str, Any]:
    return node.attrs.get("ome", node.attrs)  # version 0.5 moved them under "ome"


def _multiscale(node: Any) -> Mapping[str, Any]:
    return (_ome_attributes(node).get("multiscales") or [{}])[0]


def _ome_image(group: Any, level: Mapping[str, Any], name: str) -> Image:
    multiscale, array = _multiscale(group), group[level["path"]]
    # Before version 0.4 an axis is a bare name, and before 0.3 there are always these five.
    described = [axis if isinstance(axis, dict) else {"name": axis} for axis in multiscale.get("axes", "tczyx")]
    names = [axis["type"] if axis.get("type") in ("time", "channel") else axis["name"] for axis in described]
    axes = named_axes(names, array.ndim)
    if axes is None:
        raise InputError(f"{name} has {array.ndim} axes, but names them {', '.join(names)}; x and y are needed.")
    changes = (*level.get("coordinateTransformations", ()), *multiscale.get("coordinateTransformations", ()))
    scales = [change["scale"] for change in changes if change["type"] == "scale"]
    steps = [math.prod(scale[axis] for scale in scales) for axis in range(array.ndim)]
    calibration = calibration_along(axes, steps, [axis.get("unit") for axis in described])
    image = Image(pixels_of(array, axes, name), axes, calibration, name)
    labels = tuple(channel.get("label", "") for channel in _ome_attributes(group).get("omero", {}).get("channels", ()))
    return (
        replace(image, channel_names=labels) if "C" in axes and len(labels) == array.shape[axes.index("C")] else image
    )
