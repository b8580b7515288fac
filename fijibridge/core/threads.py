"""The one thread pool on which kernels run."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from itertools import chain, islice
from typing import TypeVar

from fijibridge.core.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

_thread = threading.local()


def thread_count() -> int:
    """The threads that the caller may use: ``FIJIBRIDGE_THREADS``, else every core; 1 inside the pool."""
    if getattr(_thread, "in_pool", False):
        return 1
    stated = os.environ.get("FIJIBRIDGE_THREADS")
    if not stated:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if not stated.isdecimal() or int(stated) < 1:
        raise InputError(f"FIJIBRIDGE_THREADS must be a whole number from 1 up, not {stated!r}.")
    return int(stated)


@cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    # Keyed by process, because a forked child (a data loader, say) inherits the pool but not its threads.
    return ThreadPoolExecutor(threads, "fijibridge", initializer=lambda: setattr(_thread, "in_pool", True))


def parallel_map(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Yield ``function(item)`` in order, working only a few items ahead, so that memory stays bounded.

    A single item, or a call from inside the pool, runs in the caller's thread.
    """
    rest = iter(items)
    first = list(islice(rest, 2))
    threads = thread_count() if len(first) > 1 else 1
    if threads == 1:
        yield from map(function, chain(first, rest))
        return
    pool = _pool(threads, os.getpid())
    running: deque[Future[Result]] = deque()
    try:
        for item in chain(first, rest):
            running.append(pool.submit(function, item))
            if len(running) > 2 * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        for future in running:
            future.cancel()


def spans(length: int, parts: int) -> list[slice]:
    """Cut ``range(length)`` into at most `parts` nearly equal slices."""
    parts = max(1, min(parts, length))
    return [slice(length * part // parts, length * (part + 1) // parts) for part in range(parts)]
