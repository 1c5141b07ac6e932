"""What becomes of a matrix that fails: an exception, or a status beside the results."""

import math
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.linalg import LinAlgError

from . import _native
from ._arrays import Array, Shape


class Status(IntEnum):
    """What became of one matrix. Unless it is OK, that matrix's results are NaN."""

    OK = 0
    NOT_FINITE = 1
    NOT_POSITIVE_DEFINITE = 2
    NO_CONVERGENCE = 3
    OVERFLOW = 4
    SINGULAR = 5
    OUT_OF_DOMAIN = 6


class MatrixError(LinAlgError):
    """The first matrix that failed is `a[index]`, for the reason `status`. In all, `count` did."""

    index: Shape
    status: Status
    count: int


_CAUSES = {
    Status.NOT_FINITE: "Input holds a NaN or an infinity",
    Status.NOT_POSITIVE_DEFINITE: "Matrix is not positive definite",
    Status.NO_CONVERGENCE: "Iteration did not converge",
    Status.OVERFLOW: "Result is too large for the dtype",
    Status.SINGULAR: "Singular matrix",
    Status.OUT_OF_DOMAIN: "Function has no finite value at an eigenvalue of the matrix",
}


def _error(batch: Shape, count: int, place: int, code: int) -> MatrixError:
    index = tuple(int(i) for i in np.unravel_index(place, batch)) if batch else ()
    message = _CAUSES[Status(code)]
    if batch:
        message += (
            f" at index {index if len(index) > 1 else index[0]} ({count} of {math.prod(batch)} "
            "failed; return_status=True keeps the others' results)"
        )
    error = MatrixError(message)
    error.index, error.status, error.count = index, Status(code), count
    return error


def room_for(batch: Shape, wanted: bool) -> Array | None:
    """An array for the statuses, if they are wanted."""
    return np.empty(batch, np.int32) if wanted else None


def outcome(result: Any, failed: bool, status: Array | None, batch: Shape) -> Any:
    """What a function returns after this thread's last call of the kernels."""
    if status is not None:
        return result, status[()]
    if failed:
        raise _error(batch, *_native.last_failure())
    return result


def conclude(result: Any, statuses: Any, wanted: bool) -> Any:
    """The same for a function that has gathered its statuses from several steps."""
    status = np.asarray(statuses)
    if wanted:
        return result, status[()]
    failed = np.flatnonzero(status)
    if failed.size:
        raise _error(status.shape, failed.size, failed[0], status.flat[failed[0]])
    return result
