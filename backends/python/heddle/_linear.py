"""Linear systems, factorisations and least squares."""

import math
from typing import Any, NamedTuple

import numpy as np

from . import _native
from ._arrays import REAL, Array, adjoint, alike, matrices, right_hand_sides, to_array
from ._products import matmul
from ._spectral import svd
from ._status import conclude, outcome, room_for


class QRResult(NamedTuple):
    Q: Array
    R: Array


class SlogdetResult(NamedTuple):
    sign: Any
    logabsdet: Any


class LstsqResult(NamedTuple):
    x: Array
    residuals: Array
    rank: Any
    s: Array


def solve(a: Any, b: Any, *, positive_definite: bool = False, return_status: bool = False) -> Any:
    """X with A X = B, for `a` of shape (..., n, n) and `b` of shape (n,) or (..., n, k).

    The method is LU with partial pivoting. With `positive_definite` it is Cholesky's, which is
    faster and reads only the lower triangle.
    """
    a, b = alike(matrices(a), to_array(b))
    sides, batch = right_hand_sides(a, b)
    x = np.empty((*batch, *sides.shape[-2:]), a.dtype)
    status = room_for(batch, return_status)
    failed = _native.solve(
        a, sides, x, status, _native.POSITIVE_DEFINITE if positive_definite else 0
    )
    return outcome(x[..., 0] if b.ndim == 1 else x, failed, status, batch)


def inv(a: Any, *, positive_definite: bool = False, return_status: bool = False) -> Any:
    """The inverses of matrices of shape (..., n, n), by the methods of `solve`."""
    a = matrices(a)
    x, batch = np.empty(a.shape, a.dtype), a.shape[:-2]
    status = room_for(batch, return_status)
    failed = _native.inv(a, x, status, _native.POSITIVE_DEFINITE if positive_definite else 0)
    return outcome(x, failed, status, batch)


def det(a: Any, *, return_status: bool = False) -> Any:
    """The determinants of matrices of shape (..., n, n). `slogdet` takes those that overflow."""
    a = matrices(a)
    batch = a.shape[:-2]
    value, status = np.empty(batch, a.dtype), room_for(batch, return_status)
    failed = _native.det(a, value, status)
    return outcome(value[()], failed, status, batch)


def slogdet(a: Any, *, return_status: bool = False) -> Any:
    """The determinants as `(sign, logabsdet)`. A singular matrix has 0 and minus infinity."""
    a = matrices(a)
    batch = a.shape[:-2]
    sign, logarithm = np.empty(batch, a.dtype), np.empty(batch, REAL[a.dtype])
    status = room_for(batch, return_status)
    failed = _native.slogdet(a, sign, logarithm, status)
    return outcome(SlogdetResult(sign[()], logarithm[()]), failed, status, batch)


def cholesky(a: Any, /, *, upper: bool = False, return_status: bool = False) -> Any:
    """The lower L with A = L L^H, from the lower triangles of positive definite matrices.

    With `upper` it is the upper U with A = U^H U, from the upper triangles.
    """
    a = matrices(a)
    factor, batch = np.empty(a.shape, a.dtype), a.shape[:-2]
    status = room_for(batch, return_status)
    given, found = (a.swapaxes(-1, -2), factor.swapaxes(-1, -2)) if upper else (a, factor)
    return outcome(factor, _native.cholesky(given, found, status, 0), status, batch)


def qr(a: Any, mode: str = "reduced", *, return_status: bool = False) -> Any:
    """`(Q, R)` with A = Q R, for matrices of shape (..., m, n).

    Q has min(m, n) columns in the mode "reduced", and m in "complete". The mode "r" gives R alone.
    "raw" gives `(h, tau)`, where h is the transpose of what LAPACK's geqrf leaves.
    """
    if mode not in ("reduced", "complete", "r", "raw"):
        raise ValueError(f"mode must be 'reduced', 'complete', 'r' or 'raw', but is {mode!r}")
    a = matrices(a, square=False)
    batch, (m, n) = a.shape[:-2], a.shape[-2:]
    k = m if mode == "complete" else min(m, n)
    status = room_for(batch, return_status)
    if mode == "raw":
        h, tau = np.empty((*batch, n, m), a.dtype), np.empty((*batch, k), a.dtype)
        return outcome((h, tau), _native.geqrf(a, h.swapaxes(-1, -2), tau, status), status, batch)
    q = None if mode == "r" else np.empty((*batch, m, k), a.dtype)
    r = np.empty((*batch, k, n), a.dtype)
    return outcome(r if q is None else QRResult(q, r), _native.qr(a, q, r, status), status, batch)


def _default_cutoff(a: Array, in_numpy: float) -> float:
    """NumPy's, or if that is less, what rounding may leave of a singular value of zero."""
    epsilon = 2.0**-23 if REAL[a.dtype].itemsize == 4 else 2.0**-52
    return max(in_numpy, (8 + 2 * math.sqrt(max(a.shape[-2:]))) * epsilon)


def lstsq(a: Any, b: Any, rcond: float | None = None, *, return_status: bool = False) -> Any:
    """The shortest X that makes |A X - B| least, as `(x, residuals, rank, s)`.

    `a` has shape (..., m, n), and `b` has (m,) or (..., m, k). Singular values `s` up to `rcond`
    times the largest count as zero; by default only rounding errors do. `residuals` has each
    column's sum of squares. It is empty if m <= n, and for a single matrix of less than full rank.
    """
    a, b = alike(matrices(a, square=False), to_array(b))
    sides, batch = right_hand_sides(a, b)
    (m, n), k = a.shape[-2:], sides.shape[-1]
    if rcond is None:
        rcond = _default_cutoff(a, max(m, n) * 2.0**-52)
    elif rcond < 0:  # as in LAPACK
        rcond = 2.0**-53
    x = np.empty((*batch, n, k), a.dtype)
    s = np.empty((*batch, min(m, n)), REAL[a.dtype])
    rank, status = np.empty(batch, np.int32), room_for(batch, return_status)
    _native.svd(
        a if a.shape[:-2] == batch else np.broadcast_to(a, (*batch, m, n)), None, s, None, None, 0
    )
    failed = _native.lstsq(a, sides, x, rank, status, float(rcond))
    if m > n and (batch or int(rank) == n):
        left = matmul(a, x)
        left -= sides
        residuals = np.add.reduce(
            (left * left.conj()).real if a.dtype.kind == "c" else left * left, -2
        )
    else:
        residuals = np.empty((*batch, 0), s.dtype)
    return outcome(
        LstsqResult(x[..., 0] if b.ndim == 1 else x, residuals, rank[()], s), failed, status, batch
    )


def pinv(
    a: Any,
    rcond: Any = None,
    hermitian: bool = False,
    *,
    rtol: Any = None,
    return_status: bool = False,
) -> Any:
    """The pseudoinverses of matrices of shape (..., m, n).

    Singular values up to `rcond` times the largest count as zero; by default only rounding errors
    do. It may be an array with a value for each matrix, and `rtol` is another name for it. With
    `hermitian`, only the lower triangle is read.
    """
    if rcond is not None and rtol is not None:
        raise ValueError("`rtol` and `rcond` can't be both set.")
    a = matrices(a, square=False)
    cutoff = rtol if rcond is None else rcond
    if cutoff is None:
        cutoff = _default_cutoff(a, 1e-15)
    if hermitian or not isinstance(cutoff, int | float):
        (u, s, vh), found = svd(a, False, hermitian=hermitian, return_status=True)
        kept = s > np.asarray(cutoff)[..., None] * s[..., :1]
        inverse = np.divide(1, s, out=np.zeros(kept.shape, s.dtype), where=kept)
        return conclude(
            matmul(adjoint(vh) * inverse[..., None, :], adjoint(u)), found, return_status
        )
    batch, (m, n) = a.shape[:-2], a.shape[-2:]
    x, status = np.empty((*batch, n, m), a.dtype), room_for(batch, return_status)
    failed = _native.pinv(a, x, np.empty(batch, np.int32), status, max(float(cutoff), 0.0))
    return outcome(x, failed, status, batch)
