import multiprocessing
import os
import pickle
import subprocess
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import heddle
import numpy as np
import pytest
from heddle import linalg

SQUARE = "eigh eigvalsh svd svdvals inv det slogdet cholesky qr pinv polar sqrtmh logmh".split()


def definite(*shape):
    a = np.random.default_rng(1).uniform(-1, 1, (*shape, shape[-1]))
    return a @ a.swapaxes(-1, -2) + np.eye(shape[-1])


class Foreign:
    """An array that speaks nothing but DLPack."""

    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


@pytest.mark.parametrize("dtype", ["?", "i1", "u2", "i4", "i8", ">f4", ">c16"])
def test_other_types_convert_as_in_numpy(dtype):
    a = np.array([[1, 1], [0, 1]], dtype)
    for found, expected in [
        (linalg.inv(a), np.linalg.inv(a)),
        (linalg.solve(a.real.astype("f"), a), np.linalg.solve(a.real.astype("f"), a)),
        (linalg.matmul(a, a), a @ a),
    ]:
        np.testing.assert_array_equal(found, expected, strict=True)


@pytest.mark.parametrize("dtype", ["f2", "g", "O", "U3"])
def test_types_without_kernels_are_refused(dtype):
    with pytest.raises(TypeError, match="unsupported in linalg"):
        linalg.inv(np.eye(2).astype(dtype))


def test_lists_dlpack_and_records():
    assert linalg.solve([[2, 0], [0, 4]], (1, 1)).tolist() == [0.5, 0.25]
    a = definite(5, 3).astype(complex)
    expected = np.linalg.det(a)
    np.testing.assert_allclose(linalg.det(Foreign(a[::-1])), expected[::-1])
    for before in ["u1", "f8"]:
        records = np.zeros(5, [("tag", before), ("matrix", complex, (3, 3))])
        records["matrix"] = a
        np.testing.assert_allclose(linalg.det(records["matrix"]), expected)
    with pytest.raises(ValueError, match="masked"):
        linalg.det(np.ma.masked_equal(np.eye(2), 0))


def test_a_sign_that_pytorch_has_put_off():
    lazy = Foreign(np.eye(1))
    lazy.resolve_conj, lazy.resolve_neg = lambda: lazy, lambda: Foreign(-np.eye(1))
    assert linalg.det(lazy) == -1


def test_many_batch_axes():
    a = definite(2**10, 2).reshape((2, 1) * 10 + (2, 2)).transpose(*range(20)[::-1], 20, 21)
    np.testing.assert_allclose(linalg.inv(a), np.linalg.inv(a), atol=1e-14)


def test_input_is_not_copied():
    a = definite(40, 60, 8)[::-1, ::2].swapaxes(0, 1)
    for given in [a, Foreign(a)]:
        tracemalloc.start()
        linalg.det(given)
        assert tracemalloc.get_traced_memory()[1] < a.nbytes / 10
        tracemalloc.stop()


@pytest.mark.parametrize("name", SQUARE)
def test_one_bad_matrix_is_named_or_passed_over(name):
    function, a = getattr(linalg, name), definite(4, 30, 3)[:, :20]
    clean = function(a)
    a[3, 1, 2, 1] = a[2, 17, 1, 1] = np.nan
    with pytest.raises(np.linalg.LinAlgError, match=r"NaN .* index \(2, 17\) \(2 of 80") as caught:
        function(a)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.index, error.count, error.status) == ((2, 17), 2, linalg.Status.NOT_FINITE)

    results, status = function(a, return_status=True)
    assert np.argwhere(status).tolist() == [[2, 17], [3, 1]]
    pairs = zip(results, clean, strict=True) if isinstance(clean, tuple) else [(results, clean)]
    for found, expected in pairs:
        assert np.isnan(found[2, 17]).any()
        np.testing.assert_array_equal(found[status == 0], expected[status == 0])


def test_each_cause_is_named():
    for call, message in [
        (lambda: linalg.inv(np.ones((2, 2))), "^Singular matrix$"),
        (lambda: linalg.solve([np.eye(2), np.ones((2, 2))], [1, 2]), "Singular matrix at index 1 "),
        (lambda: linalg.cholesky(-np.eye(2)), "not positive definite"),
        (lambda: linalg.eigh(np.eye(2), b=-np.eye(2)), "not positive definite"),
        (lambda: linalg.det(1e300 * np.eye(2)), "too large"),
        (lambda: linalg.logmh(-np.eye(2)), "no finite value"),
        (lambda: linalg.lstsq(np.eye(2), [np.inf, 0]), "infinity"),
        (lambda: linalg.inv(np.ones(3)), "at least two-dimensional"),
        (lambda: linalg.eigh(np.ones((2, 3))), "must be square"),
    ]:
        with pytest.raises(np.linalg.LinAlgError, match=message):
            call()
    assert linalg.inv(np.zeros((2, 2)), return_status=True)[1] == linalg.Status.SINGULAR
    assert linalg.det(np.zeros((2, 2))) == 0
    assert linalg.slogdet(np.zeros((2, 2))) == (0, -np.inf)


def test_wrong_arguments_are_named():
    a = definite(4, 3)
    for call, message in [
        (lambda: linalg.solve(a, np.ones((4, 3))), r"give b\[..., None\]"),
        (lambda: linalg.solve(a, np.ones((5, 3, 1))), "broadcast"),
        (lambda: linalg.eigh(a, a), "write b="),
        (lambda: linalg.eigh(a, b=np.eye(2)), r"b must have extents \(3, 3\)"),
        (lambda: linalg.eigh(a, subset_by_index=(1, 3)), "last < 3"),
        (lambda: linalg.eigh(a, subset_by_value=(2, 1)), "must not end before"),
        (lambda: linalg.polar(a * 1j, proper=True), "need a real matrix"),
        (lambda: linalg.powmh(a, [1, 2, 3]), "one number"),
        (lambda: linalg.qr(a, "thin"), "mode must be"),
        (lambda: linalg.matmul(a, np.ones((2, 2))), "do not fit"),
        (lambda: heddle.set_num_threads(-1), "threads must be"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()


def test_root_of_a_singular_matrix():
    x = np.random.default_rng(2).normal(size=(500, 4, 2))
    a = x @ x.swapaxes(-1, -2)
    root = linalg.sqrtmh(a)
    np.testing.assert_allclose(root @ root, a, atol=1e-12)


def test_threads_can_be_limited_and_change_no_bit():
    a, usual = definite(3000, 8), heddle.get_num_threads()
    with heddle.limit_threads(1):
        alone = linalg.eigvalsh(a)
        with heddle.limit_threads(3), ThreadPoolExecutor(4) as pool:
            assert all((w == alone).all() for w in pool.map(linalg.eigvalsh, [a] * 12))
        assert heddle.get_num_threads() == 1
    assert heddle.get_num_threads() == usual


def test_other_threads_run_during_a_call():
    # With this interval the main thread gets its turn only if the call lets go of the lock.
    a, events, interval = definite(600), [], sys.getswitchinterval()
    worker = threading.Thread(
        target=lambda: events.append(linalg.eigvalsh(np.broadcast_to(a, (30, 600, 600))).ndim)
    )
    sys.setswitchinterval(1000)
    try:
        worker.start()
        events.append("main")
        worker.join()
    finally:
        sys.setswitchinterval(interval)
    assert events == ["main", 2]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_after_a_fork():
    a = definite(3000, 8)
    with heddle.limit_threads(3):
        before = linalg.eigvalsh(a)
        with multiprocessing.get_context("fork").Pool(2) as pool:
            assert all((w == before).all() for w in pool.map_async(linalg.eigvalsh, [a, a]).get(60))


def test_a_malformed_instruction_set_fails_the_import():
    done = subprocess.run(
        [sys.executable, "-c", "import heddle"],
        env=os.environ | {"HEDDLE_MAX_ISA": "sse9"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1 and 'HEDDLE_MAX_ISA is "sse9"' in done.stderr


def test_every_public_name_has_a_docstring():
    for module in heddle, linalg:
        assert all(getattr(module, name).__doc__ for name in module.__all__)
