"""Progress bars. The command line turns them on; a program that imports fijibridge sees none."""

from collections.abc import Iterable
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")

# Pool threads start with the default, so only the outermost loop draws a bar.
show_progress = ContextVar("show_progress", default=False)


def progress(items: Iterable[Item], total: int | None, unit: str) -> Iterable[Item]:
    """`items`, with a bar on standard error, if that is a terminal, once they have taken a second."""
    if not show_progress.get() or total == 1:
        return items
    from tqdm import tqdm

    return tqdm(items, total=total, unit=f" {unit}", delay=1, leave=False, disable=None)
