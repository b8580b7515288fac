"""Finding an installed Java that is new enough."""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from fijibridge.core.errors import EngineError
from fijibridge.fiji.installation import Installation

_SYSTEM_HOMES = {"/usr/lib/jvm": "*", "/Library/Java/JavaVirtualMachines": "*/Contents/Home"}


class Java(NamedTuple):
    home: Path
    major: int


def find_java(installation: Installation) -> Java:
    """The first that is new enough of ``JAVA_HOME``, Fiji's own Java, the one on ``PATH``, and the system's."""
    least, too_old = installation.least_java, None
    for home in _homes(installation.folder):
        if (major := _major_version(home)) is None:
            continue
        if major >= least:
            return Java(home, major)
        too_old = too_old or Java(home, major)
    remedy = f"install Java {least} or later and set JAVA_HOME, or use the native engine, which needs no Java."
    if too_old:
        raise EngineError(f"The Java in {too_old.home} is version {too_old.major}, too old for this Fiji; {remedy}")
    raise EngineError(f"No Java was found; {remedy}")


def _homes(fiji: Path | None) -> Iterator[Path]:
    if stated := os.environ.get("JAVA_HOME"):
        yield Path(stated)
    if fiji:
        yield from (release.parent for release in sorted((fiji / "java").rglob("release"), reverse=True))
    if program := shutil.which("java"):
        home = Path(program).resolve().parent.parent
        yield from (home, home.parent)  # Java 8 keeps the program in a jre folder
    yield from (Path(sys.prefix, "lib", "jvm"), Path(sys.prefix, "Library", "lib", "jvm"))  # conda
    for parent, pattern in _SYSTEM_HOMES.items():
        yield from sorted(Path(parent).glob(pattern))


def _major_version(home: Path) -> int | None:
    """Read from the release file, which is quicker than running the program."""
    try:
        stated = re.search(rb'^JAVA_VERSION="(?:1\.)?(\d+)', (home / "release").read_bytes(), re.MULTILINE)
    except OSError:
        return None
    return int(stated[1]) if stated and shutil.which("java", path=home / "bin") else None
