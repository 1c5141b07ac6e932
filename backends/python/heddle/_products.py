"""Matrix products."""

from typing import Any

import numpy as np

from . import _native
from ._arrays import REAL, common_batch, to_array


def matmul(x1: Any, x2: Any, /) -> Any:
    """The products of matrices of shapes (..., m, k) and (..., k, n), as `x1 @ x2` gives them.

    Either may be a vector. Integers and other types without kernels are left to NumPy.
    """
    plain = _native.plain_product(x1, x2)
    if plain is not None:
        return plain
    a, b = to_array(x1), to_array(x2)
    dtype = np.result_type(a, b)
    if dtype not in REAL or a.ndim == 0 or b.ndim == 0:
        return np.matmul(a, b)
    left, right = a[None] if a.ndim == 1 else a, b[:, None] if b.ndim == 1 else b
    if left.shape[-1] != right.shape[-2]:
        raise ValueError(f"matmul: shapes {a.shape} and {b.shape} do not fit together")
    c = np.empty((*common_batch(left, right), left.shape[-2], right.shape[-1]), dtype)
    _native.gemm(left.astype(dtype, copy=False), right.astype(dtype, copy=False), c)
    return c[..., 0 if a.ndim == 1 else slice(None), 0 if b.ndim == 1 else slice(None)][()]
