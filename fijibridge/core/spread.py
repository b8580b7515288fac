"""The one loop over slices or pairs: on the thread pool, or on the cluster that `fijibridge.cluster` has set."""

from collections.abc import Callable, Iterable, Sequence
from contextvars import ContextVar
from typing import Any, TypeVar

from fijibridge.core.progress import progress
from fijibridge.core.threads import parallel_map

Item = TypeVar("Item")
Result = TypeVar("Result")
Mapper = Callable[[Callable[[Any], Any], Sequence[Any]], Iterable[Any]]

# Pool threads and workers start with the default, so only the outermost loop goes to the cluster.
cluster_map: ContextVar[Mapper | None] = ContextVar("cluster_map", default=None)


def on_cluster() -> bool:
    return cluster_map.get() is not None


def spread(
    function: Callable[[Item], Result], items: Sequence[Item], unit: str, local: bool = False
) -> Iterable[Result]:
    """``function(item)`` for each item, in order, with a progress bar. A single item is worked on here.

    Unless `local`, `function` may run in another process, and twice: it must return all that it makes.
    """
    mapper = None if local or len(items) < 2 else cluster_map.get()
    return progress((mapper or parallel_map)(function, items), len(items), unit)
