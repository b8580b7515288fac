"""How kernels are compiled: serial, free of the GIL, and cached on disk."""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba import extending
from numba.core.caching import FunctionCache
from numba.core.dispatcher import Dispatcher
from numba.core.runtime import rtsys

# Until one larger block has been freed, glibc hands each slice's working arrays back to the system, and faulting them
# in again takes up to a third of a warp's time. This block is never touched, so it costs no memory.
np.empty(30 * 2**20, np.uint8)

intrinsic: Any = extending.intrinsic  # untyped, since kernels call these without their first argument
_compile: Any = partial(numba.njit, error_model="numpy", no_cfunc_wrapper=True)


@cache
def _announce_compilation() -> None:
    logging.getLogger("fijibridge").info("Compiling kernels for this machine; later runs will skip this.")


class _SharedCache(FunctionCache):
    """Numba's cache, made safe for processes that compile at the same time and for a full disk, and quick to load."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # Numba would first import its whole compiler and SciPy, which takes longer than most jobs. Machine code needs
        # only the runtime, as long as kernels use no containers, text, random numbers or BLAS.
        rtsys.initialize(target_context)
        compiled = None
        with suppress(OSError):
            compiled = self._load_overload(sig, target_context)
        if compiled is None:
            _announce_compilation()
        return compiled

    def save_overload(self, sig: Any, data: Any) -> None:
        from filelock import FileLock

        # Unlocked, two processes can give one file name to two different signatures.
        with suppress(OSError), FileLock(Path(self.cache_path) / "kernels.lock"):
            super().save_overload(sig, data)

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        # Numba watches only the kernel's own file, not those of the functions compiled into it.
        return super()._index_key(sig, codegen), tuple(sorted(_source_times(self._py_func)))


@cache
def _source_times(function: Any) -> frozenset[float]:
    used = (function.__globals__.get(name) for name in function.__code__.co_names)
    called = [_source_times(one.py_func) for one in used if isinstance(one, Dispatcher)]
    return frozenset([Path(function.__code__.co_filename).stat().st_mtime]).union(*called)


def kernel(function: Callable[..., Any] | None = None, /, **flags: Any) -> Any:
    """Compile a function that Python calls. Use as ``@kernel`` or ``@kernel(fastmath=...)``."""
    if function is None:
        return lambda function: kernel(function, **flags)
    dispatcher = _compile(nogil=True, **flags)(function)
    with suppress(RuntimeError):  # no folder is writable, so each process compiles for itself
        dispatcher._cache = _SharedCache(function)
    return dispatcher


def device(function: Callable[..., Any]) -> Any:
    """Compile a small function that only kernels call; it is inlined into them."""
    return _compile(no_cpython_wrapper=True, forceinline=True)(function)
