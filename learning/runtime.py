"""How kernels are compiled, and how work is spread over the cores."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any

import numba
import scipy.linalg  # noqa: F401  (kernels call scipy's BLAS, which must be loaded to be limited)
from threadpoolctl import LibController, ThreadpoolController

CORES = os.process_cpu_count() or 1

# Sums may be reordered, so that they vectorise; NaN and infinity keep their meaning.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"contract", "reassoc", "nsz"},
}


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile on first use. Kernels check no bounds: callers check shapes."""
    try:
        return numba.njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:  # neither the install nor the home folder is writable
        return numba.njit(**_OPTIONS)(function)


def inlined(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a step that kernels take once a neuron, and that allocates nothing."""
    options: dict[str, Any] = {"forceinline": True, "_nrt": False, **_OPTIONS}
    return numba.njit(**options)(function)


class _Workers:
    """One pool for the process, with BLAS held at one thread while anyone uses it."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.inside = threading.local()
        self.pool = ThreadPoolExecutor(CORES, "learning", setattr, (self.inside, "pool", True))
        self._lock = threading.Lock()
        self._users = 0
        self._threads: list[int] = []

    @contextmanager
    def single_threaded_blas(self) -> Iterator[None]:
        with self._lock:
            if self._users == 0:
                self._threads = [library.num_threads for library in _blas()]
                for library in _blas():
                    library.set_num_threads(1)
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if self._users == 0:
                    for library, threads in zip(_blas(), self._threads, strict=True):
                        library.set_num_threads(threads)


@cache
def _blas() -> list[LibController]:
    return ThreadpoolController().select(user_api="blas").lib_controllers


_workers = _Workers()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_workers.reset)  # a child inherits no threads


def spread[T, R](work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """`[work(item) for item in items]`, on all cores."""
    # Waiting for the pool from within it could deadlock.
    if not len(items) or hasattr(_workers.inside, "pool"):
        return [work(item) for item in items]
    with _workers.single_threaded_blas():
        if len(items) == 1:
            return [work(items[0])]
        return list(_workers.pool.map(work, items))


def slices(count: int, size: int) -> list[slice]:
    """Consecutive slices of at most `size` that cover `count` items."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def shares(count: int, largest: int, cores: int = CORES) -> list[slice]:
    """Like `slices`, but of even sizes, and as many as keep every core busy."""
    parts = cores * -(-count // (cores * largest))
    return slices(count, -(-count // parts)) if count else []
