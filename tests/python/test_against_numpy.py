import numpy as np
from heddle import linalg
from hypothesis import given
from hypothesis import strategies as st
from stacks import adjoint, assert_close, assert_orthonormal, laid_out, stacks


def broadcastable(data, batch):
    """Some of its last axes, with some of those of length 1."""
    tail = batch[data.draw(st.integers(0, len(batch))) :]
    return tuple(data.draw(st.sampled_from([1, extent])) for extent in tail)


@given(stacks("hermitian"), st.sampled_from("LU"), st.data())
def test_eigh(a, triangle, data):
    unread = np.tri(a.shape[-1], k=-1, dtype=bool)
    half = data.draw(laid_out(np.where(unread if triangle == "U" else unread.T, np.nan, a)))
    w, v = linalg.eigh(half, triangle)
    assert_close(w, np.linalg.eigvalsh(a))
    assert_close(linalg.eigvalsh(half, UPLO=triangle), w)
    assert_close(a @ v, v * w[..., None, :], 300)
    assert_orthonormal(v)


@given(stacks("hermitian"), st.data())
def test_generalised_eigh(a, data):
    b = data.draw(stacks("definite", broadcastable(data, a.shape[:-2]), a.shape[-1]))
    w, v = linalg.eigh(a, b=b)
    assert v.dtype == np.result_type(a, b)
    factor = np.linalg.cholesky(b.astype(v.dtype))
    assert_close(a @ v, b @ v * w[..., None, :], 500)
    assert_orthonormal(adjoint(factor) @ v)


@given(stacks("hermitian").filter(lambda a: a.shape[-1] > 0), st.data())
def test_subsets(a, data):
    every = np.linalg.eigvalsh(a)
    ends = sorted(data.draw(st.integers(0, a.shape[-1] - 1)) for _ in range(2))
    w, v = linalg.eigh(a, subset_by_index=ends)
    assert_close(w, every[..., ends[0] : ends[1] + 1])
    assert_close(a @ v, v * w[..., None, :], 500)

    w, v = linalg.eigh(a, subset_by_value=(-1, 2.5))
    for index in np.ndindex(a.shape[:-2]):
        wanted = every[index][(every[index] > -1) & (every[index] <= 2.5)]
        k = len(wanted)
        assert_close(w[index][:k], wanted, 1000)
        assert_close(a[index] @ v[index][:, :k], v[index][:, :k] * wanted, 1000)
        assert np.isnan(w[index][k:]).all() and np.isnan(v[index][:, k:]).all()


@given(stacks(), st.booleans())
def test_svd(a, full):
    u, s, vh = linalg.svd(a, full)
    expected = np.linalg.svd(a, full)
    assert (u.shape, vh.shape) == (expected[0].shape, expected[2].shape)
    assert_close(s, expected[1])
    assert_close(linalg.svdvals(a), expected[1])
    k = s.shape[-1]
    assert_close(u[..., :k] * s[..., None, :] @ vh[..., :k, :], a, 300)
    assert_orthonormal(u)
    assert_orthonormal(adjoint(vh))


@given(stacks("hermitian"))
def test_hermitian_svd(a):
    u, s, vh = linalg.svd(np.tril(a), hermitian=True)
    assert_close(s, np.linalg.svd(a, compute_uv=False))
    assert_close(linalg.svd(a, compute_uv=False, hermitian=True), s)
    assert_close(u * s[..., None, :] @ vh, a, 300)


@given(stacks("square"), st.booleans())
def test_polar(a, proper):
    proper &= a.dtype.kind == "f"
    r, p = linalg.polar(a, proper=proper)
    assert_close(r @ p, a)
    assert_close(adjoint(p), p)
    assert_orthonormal(r)
    assert (np.linalg.det(r) > 0).all() if proper else (np.linalg.eigvalsh(p) > 0).all()


@given(stacks("definite"))
def test_functions(a):
    root = linalg.sqrtmh(a)
    assert_close(root @ root, a, 300)
    assert_close(linalg.expmh(linalg.logmh(a)), a, 500)
    assert_close(linalg.powmh(a, -1), np.linalg.inv(a), 300)
    assert_close(linalg.funm(np.triu(a), lambda w: w * w, "U"), a @ a, 300)
    assert_orthonormal(linalg.funm(a, lambda w: np.exp(1j * w)))


@given(stacks("square"), st.data())
def test_solve(a, data):
    batch, n = a.shape[:-2], a.shape[-1]
    b = data.draw(stacks("any", data.draw(st.sampled_from([batch, (), (2, *batch)])), n))
    if data.draw(st.booleans()) and a.size:
        a = a[tuple(slice(extent) for extent in broadcastable(data, batch))]
    if b.ndim == 2 and b.size and data.draw(st.booleans()):
        b = b[:, 0]
    try:
        expected = np.linalg.solve(a, b)
    except ValueError:
        a = a[(0,) * len(batch)]
        expected = np.linalg.solve(a, b)
    assert_close(linalg.solve(a, b), expected)


@given(stacks("square"))
def test_inv_and_det(a):
    assert_close(linalg.inv(a), np.linalg.inv(a))
    for found, expected in zip(linalg.slogdet(a), np.linalg.slogdet(a), strict=True):
        assert_close(found, expected)
    if a.shape[-1] < 20:
        assert_close(linalg.det(a), np.linalg.det(a))


@given(stacks("definite"), st.booleans())
def test_cholesky(a, upper):
    factor = linalg.cholesky(np.triu(a) if upper else np.tril(a), upper=upper)
    assert_close(adjoint(factor) if upper else factor, np.linalg.cholesky(a))
    assert_close(linalg.inv(np.tril(a), positive_definite=True), np.linalg.inv(a))
    assert_close(linalg.solve(np.tril(a), a @ a, positive_definite=True), a, 300)


@given(stacks(), st.sampled_from(["reduced", "complete"]))
def test_qr(a, mode):
    q, r = linalg.qr(a, mode)
    assert [x.shape for x in (q, r)] == [x.shape for x in np.linalg.qr(a, mode)]
    assert_close(q @ r, a)
    assert_orthonormal(q)
    assert (np.tril(r, -1) == 0).all()
    assert_close(abs(linalg.qr(a, "r")), abs(np.linalg.qr(a, "r")), 3000)
    for found, expected in zip(linalg.qr(a, "raw"), np.linalg.qr(a, "raw"), strict=True):
        assert_close(found, expected, 3000)


@given(stacks(), st.booleans())
def test_pinv(a, each):
    cutoff = np.full(a.shape[:-2], 0.1) if each else 0.1
    assert_close(linalg.pinv(a, cutoff), np.linalg.pinv(a, 0.1), 2000)
    doubled = np.concatenate([a[..., :2], a[..., :2]], axis=-1)
    if a.shape[-2] > 4:
        assert_close(linalg.pinv(doubled), np.linalg.pinv(doubled, 1e-5), 500)


@given(stacks().filter(lambda a: abs(a.shape[-1] - a.shape[-2]) > 2), st.data())
def test_lstsq(a, data):
    b = data.draw(stacks("any", a.shape[:-2], a.shape[-2], 2, a.dtype))
    found = linalg.lstsq(a, b)
    for index in np.ndindex(a.shape[:-2]):
        x, residuals, rank, s = np.linalg.lstsq(a[index], b[index], rcond=None)
        assert found.rank[index] == rank
        assert_close(found.x[index], x, 1000)
        assert_close(found.residuals[index], residuals)
        assert_close(found.s[index], s)


@given(stacks(), st.data())
def test_matmul(a, data):
    b = data.draw(stacks("any", broadcastable(data, a.shape[:-2]), a.shape[-1]))
    assert_close(linalg.matmul(a, b), a @ b)
    assert_close(linalg.matmul(adjoint(b), adjoint(a)), adjoint(a @ b))
    vector = np.ones(a.shape[-1], a.dtype)
    assert_close(linalg.matmul(a, vector), a @ vector)
    assert_close(linalg.matmul(vector, b), vector @ b)
    assert_close(linalg.matmul(vector, vector), vector @ vector)


@given(stacks("any", m=1, n=9), st.sampled_from([-1, -2]))
def test_matrices_with_a_stride_of_zero(row, axis):
    a = np.broadcast_to(row, (*row.shape[:-2], 9, 9)).swapaxes(-1, axis)
    assert_close(linalg.svdvals(a), np.linalg.svd(a, compute_uv=False))
    assert_close(linalg.eigvalsh(a), np.linalg.eigvalsh(a))
    assert_close(linalg.matmul(a, a), a @ a)
