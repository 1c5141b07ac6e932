from collections.abc import Callable, Sequence
from typing import Any, Literal, Protocol, TypeAlias, overload

from numpy.linalg import LinAlgError
from numpy.typing import ArrayLike, NDArray

from ._linear import LstsqResult, QRResult, SlogdetResult
from ._spectral import EighResult, PolarResult, SVDResult
from ._status import MatrixError, Status

__all__ = [
    "EighResult",
    "LinAlgError",
    "LstsqResult",
    "MatrixError",
    "PolarResult",
    "QRResult",
    "SVDResult",
    "SlogdetResult",
    "Status",
    "cholesky",
    "det",
    "eigh",
    "eigvalsh",
    "expmh",
    "funm",
    "inv",
    "logmh",
    "lstsq",
    "matmul",
    "pinv",
    "polar",
    "powmh",
    "qr",
    "slogdet",
    "solve",
    "sqrtmh",
    "svd",
    "svdvals",
]

class _DLPack(Protocol):
    def __dlpack__(self) -> Any: ...

_In: TypeAlias = ArrayLike | _DLPack
_Array: TypeAlias = NDArray[Any]
_Triangle: TypeAlias = Literal["L", "U", "l", "u"]

def matmul(x1: _In, x2: _In, /) -> Any: ...
@overload
def eigh(
    a: _In,
    UPLO: _Triangle = "L",
    *,
    b: _In | None = None,
    subset_by_index: Sequence[int] | None = None,
    subset_by_value: Sequence[float] | None = None,
    return_status: Literal[False] = False,
) -> EighResult: ...
@overload
def eigh(
    a: _In,
    UPLO: _Triangle = "L",
    *,
    b: _In | None = None,
    subset_by_index: Sequence[int] | None = None,
    subset_by_value: Sequence[float] | None = None,
    return_status: Literal[True],
) -> tuple[EighResult, Any]: ...
@overload
def eigh(
    a: _In,
    UPLO: _Triangle = "L",
    *,
    b: _In | None = None,
    subset_by_index: Sequence[int] | None = None,
    subset_by_value: Sequence[float] | None = None,
    return_status: bool,
) -> Any: ...
@overload
def eigvalsh(
    a: _In,
    UPLO: _Triangle = "L",
    *,
    b: _In | None = None,
    subset_by_index: Sequence[int] | None = None,
    subset_by_value: Sequence[float] | None = None,
    return_status: Literal[False] = False,
) -> _Array: ...
@overload
def eigvalsh(
    a: _In,
    UPLO: _Triangle = "L",
    *,
    b: _In | None = None,
    subset_by_index: Sequence[int] | None = None,
    subset_by_value: Sequence[float] | None = None,
    return_status: Literal[True],
) -> tuple[_Array, Any]: ...
@overload
def eigvalsh(
    a: _In,
    UPLO: _Triangle = "L",
    *,
    b: _In | None = None,
    subset_by_index: Sequence[int] | None = None,
    subset_by_value: Sequence[float] | None = None,
    return_status: bool,
) -> Any: ...
@overload
def svd(
    a: _In,
    full_matrices: bool = True,
    compute_uv: Literal[True] = True,
    hermitian: bool = False,
    *,
    return_status: Literal[False] = False,
) -> SVDResult: ...
@overload
def svd(
    a: _In,
    full_matrices: bool = True,
    compute_uv: Literal[True] = True,
    hermitian: bool = False,
    *,
    return_status: Literal[True],
) -> tuple[SVDResult, Any]: ...
@overload
def svd(
    a: _In,
    full_matrices: bool = True,
    compute_uv: Literal[True] = True,
    hermitian: bool = False,
    *,
    return_status: bool,
) -> Any: ...
@overload
def svd(
    a: _In,
    full_matrices: bool = True,
    compute_uv: bool = True,
    hermitian: bool = False,
    *,
    return_status: Literal[False] = False,
) -> Any: ...
@overload
def svd(
    a: _In,
    full_matrices: bool = True,
    compute_uv: bool = True,
    hermitian: bool = False,
    *,
    return_status: Literal[True],
) -> tuple[Any, Any]: ...
@overload
def svd(
    a: _In,
    full_matrices: bool = True,
    compute_uv: bool = True,
    hermitian: bool = False,
    *,
    return_status: bool,
) -> Any: ...
@overload
def svdvals(x: _In, /, *, return_status: Literal[False] = False) -> _Array: ...
@overload
def svdvals(x: _In, /, *, return_status: Literal[True]) -> tuple[_Array, Any]: ...
@overload
def svdvals(x: _In, /, *, return_status: bool) -> Any: ...
@overload
def polar(
    a: _In, *, proper: bool = False, return_status: Literal[False] = False
) -> PolarResult: ...
@overload
def polar(
    a: _In, *, proper: bool = False, return_status: Literal[True]
) -> tuple[PolarResult, Any]: ...
@overload
def polar(a: _In, *, proper: bool = False, return_status: bool) -> Any: ...
@overload
def funm(
    a: _In,
    f: Callable[[_Array], ArrayLike],
    UPLO: _Triangle = "L",
    *,
    return_status: Literal[False] = False,
) -> _Array: ...
@overload
def funm(
    a: _In, f: Callable[[_Array], ArrayLike], UPLO: _Triangle = "L", *, return_status: Literal[True]
) -> tuple[_Array, Any]: ...
@overload
def funm(
    a: _In, f: Callable[[_Array], ArrayLike], UPLO: _Triangle = "L", *, return_status: bool
) -> Any: ...
@overload
def sqrtmh(a: _In, UPLO: _Triangle = "L", *, return_status: Literal[False] = False) -> _Array: ...
@overload
def sqrtmh(
    a: _In, UPLO: _Triangle = "L", *, return_status: Literal[True]
) -> tuple[_Array, Any]: ...
@overload
def sqrtmh(a: _In, UPLO: _Triangle = "L", *, return_status: bool) -> Any: ...
@overload
def powmh(
    a: _In, power: float, UPLO: _Triangle = "L", *, return_status: Literal[False] = False
) -> _Array: ...
@overload
def powmh(
    a: _In, power: float, UPLO: _Triangle = "L", *, return_status: Literal[True]
) -> tuple[_Array, Any]: ...
@overload
def powmh(a: _In, power: float, UPLO: _Triangle = "L", *, return_status: bool) -> Any: ...
@overload
def logmh(a: _In, UPLO: _Triangle = "L", *, return_status: Literal[False] = False) -> _Array: ...
@overload
def logmh(a: _In, UPLO: _Triangle = "L", *, return_status: Literal[True]) -> tuple[_Array, Any]: ...
@overload
def logmh(a: _In, UPLO: _Triangle = "L", *, return_status: bool) -> Any: ...
@overload
def expmh(a: _In, UPLO: _Triangle = "L", *, return_status: Literal[False] = False) -> _Array: ...
@overload
def expmh(a: _In, UPLO: _Triangle = "L", *, return_status: Literal[True]) -> tuple[_Array, Any]: ...
@overload
def expmh(a: _In, UPLO: _Triangle = "L", *, return_status: bool) -> Any: ...
@overload
def solve(
    a: _In, b: _In, *, positive_definite: bool = False, return_status: Literal[False] = False
) -> _Array: ...
@overload
def solve(
    a: _In, b: _In, *, positive_definite: bool = False, return_status: Literal[True]
) -> tuple[_Array, Any]: ...
@overload
def solve(a: _In, b: _In, *, positive_definite: bool = False, return_status: bool) -> Any: ...
@overload
def inv(
    a: _In, *, positive_definite: bool = False, return_status: Literal[False] = False
) -> _Array: ...
@overload
def inv(
    a: _In, *, positive_definite: bool = False, return_status: Literal[True]
) -> tuple[_Array, Any]: ...
@overload
def inv(a: _In, *, positive_definite: bool = False, return_status: bool) -> Any: ...
@overload
def det(a: _In, *, return_status: Literal[False] = False) -> Any: ...
@overload
def det(a: _In, *, return_status: Literal[True]) -> tuple[Any, Any]: ...
@overload
def det(a: _In, *, return_status: bool) -> Any: ...
@overload
def slogdet(a: _In, *, return_status: Literal[False] = False) -> SlogdetResult: ...
@overload
def slogdet(a: _In, *, return_status: Literal[True]) -> tuple[SlogdetResult, Any]: ...
@overload
def slogdet(a: _In, *, return_status: bool) -> Any: ...
@overload
def cholesky(
    a: _In, /, *, upper: bool = False, return_status: Literal[False] = False
) -> _Array: ...
@overload
def cholesky(
    a: _In, /, *, upper: bool = False, return_status: Literal[True]
) -> tuple[_Array, Any]: ...
@overload
def cholesky(a: _In, /, *, upper: bool = False, return_status: bool) -> Any: ...
@overload
def qr(
    a: _In,
    mode: Literal["reduced", "complete"] = "reduced",
    *,
    return_status: Literal[False] = False,
) -> QRResult: ...
@overload
def qr(
    a: _In, mode: Literal["reduced", "complete"] = "reduced", *, return_status: Literal[True]
) -> tuple[QRResult, Any]: ...
@overload
def qr(a: _In, mode: Literal["reduced", "complete"] = "reduced", *, return_status: bool) -> Any: ...
@overload
def qr(a: _In, mode: Literal["r", "raw"], *, return_status: Literal[False] = False) -> Any: ...
@overload
def qr(a: _In, mode: Literal["r", "raw"], *, return_status: Literal[True]) -> tuple[Any, Any]: ...
@overload
def qr(a: _In, mode: Literal["r", "raw"], *, return_status: bool) -> Any: ...
@overload
def lstsq(
    a: _In, b: _In, rcond: float | None = None, *, return_status: Literal[False] = False
) -> LstsqResult: ...
@overload
def lstsq(
    a: _In, b: _In, rcond: float | None = None, *, return_status: Literal[True]
) -> tuple[LstsqResult, Any]: ...
@overload
def lstsq(a: _In, b: _In, rcond: float | None = None, *, return_status: bool) -> Any: ...
@overload
def pinv(
    a: _In,
    rcond: ArrayLike | None = None,
    hermitian: bool = False,
    *,
    rtol: ArrayLike | None = None,
    return_status: Literal[False] = False,
) -> _Array: ...
@overload
def pinv(
    a: _In,
    rcond: ArrayLike | None = None,
    hermitian: bool = False,
    *,
    rtol: ArrayLike | None = None,
    return_status: Literal[True],
) -> tuple[_Array, Any]: ...
@overload
def pinv(
    a: _In,
    rcond: ArrayLike | None = None,
    hermitian: bool = False,
    *,
    rtol: ArrayLike | None = None,
    return_status: bool,
) -> Any: ...
