"""Heddle's dense kernels for NumPy's arrays. They are in `heddle.linalg`."""

from collections.abc import Iterator
from contextlib import contextmanager

from . import _native, linalg

__all__ = ["get_num_threads", "instruction_set", "limit_threads", "linalg", "set_num_threads"]
__version__: str = _native.version()

_limit = 0


def instruction_set() -> str:
    """That of the kernels in use: "avx512", "avx2", "neon" or "portable"."""
    return _native.instruction_set()


def get_num_threads() -> int:
    """The most threads that a call from this thread would use now."""
    return _native.threads()


def set_num_threads(threads: int) -> None:
    """Limit the threads of all later calls. 0 leaves it to OpenMP, as at the start."""
    global _limit
    _native.set_threads(threads)
    _limit = threads


@contextmanager
def limit_threads(threads: int) -> Iterator[None]:
    """`set_num_threads` for the length of a `with` block. It holds for the whole process."""
    before = _limit
    set_num_threads(threads)
    try:
        yield
    finally:
        set_num_threads(before)
