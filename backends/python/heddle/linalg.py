"""NumPy's linear algebra, fast on stacks of small matrices.

Each function takes a matrix or a stack of them, with any batch axes and any strides. It may be an
ndarray, nested lists, or any array on the CPU that speaks DLPack. The results are ndarrays.

A matrix that fails raises `MatrixError`, which is a `numpy.linalg.LinAlgError` with its index. With
`return_status=True` a function returns `(result, status)` instead. `status` then has a `Status` for
each matrix, and those that failed have NaN for results.
"""

from numpy.linalg import LinAlgError

from ._linear import (
    LstsqResult,
    QRResult,
    SlogdetResult,
    cholesky,
    det,
    inv,
    lstsq,
    pinv,
    qr,
    slogdet,
    solve,
)
from ._products import matmul
from ._spectral import (
    EighResult,
    PolarResult,
    SVDResult,
    eigh,
    eigvalsh,
    expmh,
    funm,
    logmh,
    polar,
    powmh,
    sqrtmh,
    svd,
    svdvals,
)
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
