"""Writes that either finish or leave the old files as they were."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from fijibridge.core.errors import InputError
from fijibridge.core.paths import PathLike, is_path

Writer = Callable[[Path], object]


def write_files(folder: PathLike, writers: Mapping[str, Writer], inputs: Iterable[object] = ()) -> list[Path]:
    """Have each writer write its file, and only then move them all into `folder` under their names.

    No file replaces one of `inputs`, or lands in a folder of slices among them. Inputs that are not paths are skipped.
    """
    folder = Path(folder)
    targets = [folder / name for name in writers]
    try:
        _protect(inputs, targets)
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".fijibridge-", dir=folder) as staging:
            for name, write in writers.items():
                write(Path(staging, name))
            for name in writers:
                Path(staging, name).replace(folder / name)
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror or error}.") from error
    return targets


def write_file(path: PathLike, write: Writer, inputs: Iterable[object] = ()) -> Path:
    """`write_files` for one file."""
    path = Path(path)
    return write_files(path.parent, {path.name: write}, inputs)[0]


def _protect(inputs: Iterable[object], targets: list[Path]) -> None:
    sources = [Path(source) for source in inputs if is_path(source)]
    for target in targets:
        if target.is_dir():
            raise InputError(f"Cannot write {target}: it is a folder.")
        for source in filter(Path.exists, sources):
            if target.exists() and target.samefile(source):
                raise InputError(f"Writing {target} would overwrite an input; choose another place for the output.")
            if target.parent.exists() and target.parent.samefile(source) and target.suffix in {".tif", ".png"}:
                raise InputError(f"{source} is an input, and {target.name} would join its images; write elsewhere.")
