"""From what a caller gives to arrays that the kernels take, by NumPy's rules."""

from typing import Any, TypeAlias

import numpy as np
from numpy.linalg import LinAlgError
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Shape: TypeAlias = tuple[int, ...]

# The kernels' types, each with that of its real numbers.
REAL: dict[np.dtype[Any], np.dtype[Any]] = {
    np.dtype(code): np.dtype(code.lower()) for code in "fdFD"
}


def to_array(x: Any) -> Array:
    """A view of it, if it has memory to share."""
    if type(x) is np.ndarray:
        return x
    if isinstance(x, np.ma.MaskedArray) and np.ma.is_masked(x):
        raise ValueError("a masked entry has no value to compute with; fill it first")
    if hasattr(x, "__dlpack__") and not isinstance(x, np.ndarray):
        if hasattr(x, "resolve_neg"):  # PyTorch's export would drop a sign that it has put off
            x = x.resolve_conj().resolve_neg()
        return np.from_dlpack(x)
    return np.asarray(x)


def common_type(*arrays: Array) -> np.dtype[Any]:
    """Integers count as double, and the result is single only if all are."""
    for x in arrays:
        if x.dtype.kind not in "biu" and x.dtype.char not in "fdFD":
            raise TypeError(f"array type {x.dtype.name} is unsupported in linalg")
    return np.result_type(*("d" if x.dtype.kind in "biu" else x.dtype.char for x in arrays))


def matrices(x: Any, square: bool = True) -> Array:
    """A matrix or a stack of them, in one of the kernels' types."""
    a = x if type(x) is np.ndarray else to_array(x)
    if a.ndim < 2:
        raise LinAlgError(
            f"{a.ndim}-dimensional array given. Array must be at least two-dimensional"
        )
    if square and a.shape[-1] != a.shape[-2]:
        raise LinAlgError(f"Last 2 dimensions of the array must be square, but are {a.shape[-2:]}")
    return a if a.dtype in REAL else a.astype(common_type(a))


def alike(a: Array, b: Array) -> tuple[Array, Array]:
    """Both in their common type. That of `a` is already one of the kernels'."""
    if a.dtype == b.dtype:
        return a, b
    common = common_type(a, b)
    return a.astype(common, copy=False), b.astype(common, copy=False)


def common_batch(a: Array, b: Array) -> Shape:
    """The axes before the last two, broadcast."""
    first: Shape = a.shape[:-2]
    second: Shape = b.shape[:-2]
    return first if first == second or not second else np.broadcast_shapes(first, second)


def right_hand_sides(a: Array, b: Array) -> tuple[Array, Shape]:
    """`b` as matrices with at least a's axes, and the batch. Only a 1-D `b` is a vector."""
    if b.ndim == 0 or b.shape[0 if b.ndim == 1 else -2] != a.shape[-2]:
        rows = a.shape[-2]
        raise LinAlgError(
            f"Incompatible dimensions: b must have shape ({rows},) or (..., {rows}, k), "
            f"but has {b.shape}; for a stack of vectors, give b[..., None]"
        )
    if b.ndim == 1:
        b = b[:, None]
    if b.ndim < a.ndim:
        b = b[(None,) * (a.ndim - b.ndim)]
    return b, common_batch(a, b)


def adjoint(a: Array) -> Array:
    """The conjugate transpose of each matrix."""
    return a.conj().swapaxes(-1, -2)
