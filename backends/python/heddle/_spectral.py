"""Hermitian eigenproblems, singular values, and what is made of them."""

import operator
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from . import _native
from ._arrays import REAL, Array, adjoint, alike, common_batch, matrices
from ._products import matmul
from ._status import Status, conclude, outcome, room_for


class EighResult(NamedTuple):
    eigenvalues: Array
    eigenvectors: Array


class SVDResult(NamedTuple):
    U: Array
    S: Array
    Vh: Array


class PolarResult(NamedTuple):
    R: Array
    P: Array


_TRIANGLES = {"L": 0, "l": 0, "U": _native.UPPER, "u": _native.UPPER}


def _eigenproblem(
    a: Any, b: Any, uplo: str, vectors: bool, by_index: Any, by_value: Any, return_status: bool
) -> Any:
    flags = _TRIANGLES.get(uplo) if isinstance(uplo, str) else None
    if flags is None:
        raise ValueError("UPLO argument must be 'L' or 'U'; for a second matrix, write b=")
    a = matrices(a)
    batch, n = a.shape[:-2], a.shape[-1]
    if b is not None:
        a, b = alike(a, matrices(b))
        batch = common_batch(a, b)
    first, count = 0, n
    if by_index is not None:
        if by_value is not None:
            raise ValueError("give subset_by_index or subset_by_value, not both")
        first, last = map(operator.index, by_index)
        if not 0 <= first <= last < n:
            raise ValueError(f"subset_by_index needs 0 <= first <= last < {n}, but is {by_index}")
        count = last - first + 1
    w = np.empty((*batch, count), REAL[a.dtype])
    v = np.empty((*batch, n, count), a.dtype) if vectors else None
    status = room_for(batch, return_status)
    if by_value is None:
        failed = _native.eigh(a, b, w, v, status, first, flags)
    else:
        lower, upper = map(float, by_value)
        found = np.empty((*batch, 1), np.int32)
        failed = _native.eigh_between(a, b, w, v, found[..., 0], status, lower, upper, flags)
        most = found.max(initial=0)
        real = np.arange(most) < found
        w = np.where(real, w[..., :most], np.nan)
        v = None if v is None else np.where(real[..., None, :], v[..., :most], np.nan)
    return outcome(w if v is None else EighResult(w, v), failed, status, batch)


def eigh(
    a: Any,
    UPLO: str = "L",
    *,
    b: Any = None,
    subset_by_index: Any = None,
    subset_by_value: Any = None,
    return_status: bool = False,
) -> Any:
    """The eigenvalues and eigenvectors of symmetric or Hermitian matrices.

    `a` has shape (..., n, n), and only its triangle `UPLO` is read. The result is `(w, v)`, where
    `w[..., k]` ascends and `v[..., :, k]` is its vector.

    With a positive definite `b`, it solves A v = w B v, and V^H B V = I.
    `subset_by_index=(first, last)` keeps those pairs, counted from 0 and with both ends.
    `subset_by_value=(lower, upper)` keeps those with lower < w <= upper; where a matrix has fewer
    than another of the stack, NaN follows them.
    """
    return _eigenproblem(a, b, UPLO, True, subset_by_index, subset_by_value, return_status)


def eigvalsh(
    a: Any,
    UPLO: str = "L",
    *,
    b: Any = None,
    subset_by_index: Any = None,
    subset_by_value: Any = None,
    return_status: bool = False,
) -> Any:
    """The eigenvalues of `eigh` alone, which take less time."""
    return _eigenproblem(a, b, UPLO, False, subset_by_index, subset_by_value, return_status)


def _hermitian_svd(a: Any, compute_uv: bool, return_status: bool) -> Any:
    if not compute_uv:
        w, status = eigvalsh(a, return_status=True)
        return conclude(-np.sort(-np.abs(w)), status, return_status)
    (w, v), status = eigh(a, return_status=True)
    order = np.argsort(-np.abs(w), kind="stable")
    w, u = np.take_along_axis(w, order, -1), np.take_along_axis(v, order[..., None, :], -1)
    vh = adjoint(np.where(w[..., None, :] < 0, -u, u))
    return conclude(SVDResult(u, np.abs(w), vh), status, return_status)


def svd(
    a: Any,
    full_matrices: bool = True,
    compute_uv: bool = True,
    hermitian: bool = False,
    *,
    return_status: bool = False,
) -> Any:
    """The singular value decomposition `(U, S, Vh)` of matrices of shape (..., m, n).

    S descends, and has k = min(m, n) entries. U and Vh are square, or without `full_matrices` are
    m x k and k x n. Without `compute_uv` the result is S alone. With `hermitian`, only the lower
    triangle is read.
    """
    if hermitian:
        return _hermitian_svd(a, compute_uv, return_status)
    a = matrices(a, square=False)
    batch, (m, n) = a.shape[:-2], a.shape[-2:]
    k = min(m, n)
    s = np.empty((*batch, k), REAL[a.dtype])
    status = room_for(batch, return_status)
    if not compute_uv:
        return outcome(s, _native.svd(a, None, s, None, status, 0), status, batch)
    u = np.empty((*batch, m, m if full_matrices else k), a.dtype)
    vh = np.empty((*batch, n if full_matrices else k, n), a.dtype)
    return outcome(SVDResult(u, s, vh), _native.svd(a, u, s, vh, status, 0), status, batch)


def svdvals(x: Any, /, *, return_status: bool = False) -> Any:
    """The singular values of matrices of shape (..., m, n), in descending order."""
    return svd(x, compute_uv=False, return_status=return_status)


def polar(a: Any, *, proper: bool = False, return_status: bool = False) -> Any:
    """`(R, P)` with A = R P for square matrices, where R is unitary and P is Hermitian.

    P is positive semidefinite. With `proper`, a real R is a rotation, as mechanics needs, and P has
    a negative eigenvalue where A has a negative determinant.
    """
    a = matrices(a)
    r, p = np.empty(a.shape, a.dtype), np.empty(a.shape, a.dtype)
    status = room_for(a.shape[:-2], return_status)
    failed = _native.polar(a, r, p, status, _native.PROPER if proper else 0)
    return outcome(PolarResult(r, p), failed, status, a.shape[:-2])


def funm(a: Any, f: Callable[[Array], Any], UPLO: str = "L", *, return_status: bool = False) -> Any:
    """The function V f(w) V^H of symmetric or Hermitian matrices.

    `f` is called once, with all the eigenvalues in an array of shape (..., n), and may give complex
    values. A matrix fails where one of them is not finite.
    """
    (w, v), found = eigh(a, UPLO, return_status=True)
    status = np.array(found)
    with np.errstate(all="ignore"):
        values = np.broadcast_to(f(w), w.shape)
        values = values.astype(
            np.result_type(w, np.complex64) if np.iscomplexobj(values) else w.dtype
        )
        x = matmul(v * values[..., None, :], adjoint(v))
    finite = np.isfinite(values)
    if not finite.all():
        status[(status == Status.OK) & ~finite.all(axis=-1)] = Status.OUT_OF_DOMAIN
        x[status != Status.OK] = np.nan
    return conclude(x, status, return_status)


def _without_noise(w: Array) -> Array:
    """Rounding can make an eigenvalue of zero negative."""
    noise = (8 + w.shape[-1]) * np.finfo(w.dtype).eps * w[..., -1:]
    return np.where(w >= -noise, np.maximum(w, 0), w)


def sqrtmh(a: Any, UPLO: str = "L", *, return_status: bool = False) -> Any:
    """The square root of positive semidefinite Hermitian matrices."""
    return funm(a, lambda w: np.sqrt(_without_noise(w)), UPLO, return_status=return_status)


def powmh(a: Any, power: float, UPLO: str = "L", *, return_status: bool = False) -> Any:
    """A power of Hermitian matrices, which must be positive semidefinite unless it is whole."""
    if np.ndim(power) != 0:
        raise ValueError("power must be one number for all the matrices")
    return funm(a, lambda w: _without_noise(w) ** power, UPLO, return_status=return_status)


def logmh(a: Any, UPLO: str = "L", *, return_status: bool = False) -> Any:
    """The logarithm of positive definite Hermitian matrices."""
    return funm(a, np.log, UPLO, return_status=return_status)


def expmh(a: Any, UPLO: str = "L", *, return_status: bool = False) -> Any:
    """The exponential of Hermitian matrices."""
    return funm(a, np.exp, UPLO, return_status=return_status)
