"""Writes that either finish or leave the old files as they were."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from fijibridge.core.errors import InputError
from fijibridge.core.paths import PathLike, is_path, split_location

Writer = Callable[[Path], object]
Output = tuple[PathLike, Writer]


def write_together(outputs: Iterable[Output], inputs: Iterable[object] = ()) -> list[Path]:
    """Have each writer write its file, and only then move them all to their paths.

    No file replaces one of `inputs`, or lands in a folder of slices among them. Inputs that are not paths are skipped.
    """
    writers = [(Path(path), write) for path, write in outputs]
    targets = [target for target, _ in writers]
    paths = list(filter(is_path, inputs))
    try:
        for target in targets:
            _protect(paths, target)
        _check_distinct(targets)
        with ExitStack() as cleanup:
            # A move is atomic only within one file system, so each folder stages its own files.
            staging: dict[Path, str] = {}
            for target in targets:
                if (folder := target.parent) not in staging:
                    folder.mkdir(parents=True, exist_ok=True)
                    staging[folder] = cleanup.enter_context(TemporaryDirectory(prefix=".fijibridge-", dir=folder))
            for target, write in writers:
                write(Path(staging[target.parent], target.name))
            for target in targets:
                Path(staging[target.parent], target.name).replace(target)
    except OSError as error:
        raise InputError(f"Cannot write to {target.parent}: {error.strerror or error}.") from error
    return targets


def write_files(folder: PathLike, writers: Mapping[str, Writer], inputs: Iterable[object] = ()) -> list[Path]:
    """`write_together` for files of these names in one folder."""
    return write_together(in_folder(folder, writers), inputs)


def write_file(path: PathLike, write: Writer, inputs: Iterable[object] = ()) -> Path:
    """`write_together` for one file."""
    return write_together([(path, write)], inputs)[0]


def in_folder(folder: PathLike, writers: Mapping[str, Writer]) -> list[Output]:
    return [(Path(folder, name), write) for name, write in writers.items()]


def text_writer(text: str) -> Writer:
    return lambda path: path.write_text(text, encoding="utf-8")


def _protect(inputs: list[PathLike], target: Path) -> None:
    if target.is_dir():
        raise InputError(f"Cannot write {target}: it is a folder.")
    for source in filter(Path.exists, (split_location(path)[0] for path in inputs)):
        if target.exists() and target.samefile(source):
            raise InputError(f"Writing {target} would overwrite an input; choose another place for the output.")
        if target.parent.exists() and target.parent.samefile(source) and target.suffix in {".tif", ".png"}:
            raise InputError(f"{source} is an input, and {target.name} would join its images; write elsewhere.")


def _check_distinct(targets: list[Path]) -> None:
    folders = {folder: folder.resolve() for folder in {target.parent for target in targets}}
    taken = {place for folder in folders.values() for place in (folder, *folder.parents)}
    for target in targets:
        if (place := folders[target.parent] / target.name) in taken:
            raise InputError(f"Another output is named {target} too; give each a name of its own.")
        taken.add(place)
