"""Random stacks of matrices, in every type and in awkward layouts."""

import numpy as np
from hypothesis import strategies as st

dtypes = st.sampled_from("fdFD").map(np.dtype)
batches = (
    st.lists(st.sampled_from([0, 1, 2, 2, 3, 3, 17]), max_size=3)
    .map(tuple)
    .filter(lambda batch: np.prod(batch) < 60)
)
sides = st.sampled_from([0, 1, 2, 3, 3, 4, 5, 7, 12, 19, 33, 70])


def adjoint(a):
    return a.conj().swapaxes(-1, -2)


@st.composite
def laid_out(draw, a):
    """The same values, with axes in any order in memory, and steps of any size and sign."""
    order = draw(st.permutations(range(a.ndim)))
    steps = [draw(st.sampled_from([1, 1, -1, 2, -3])) for _ in order]
    memory = np.full([a.shape[r] * abs(steps[r]) for r in order], np.nan, a.dtype)
    view = memory.transpose(np.argsort(order))[tuple(slice(None, None, s) for s in steps)]
    view[...] = a
    view.flags.writeable = False
    return view


@st.composite
def stacks(draw, kind="any", batch=None, m=None, n=None, dtype=None):
    """`kind` is "any", "square" with a modest condition number, "hermitian" or "definite"."""
    batch = draw(batches) if batch is None else batch
    m = draw(sides) if m is None else m
    n = m if kind != "any" else draw(sides) if n is None else n
    dtype = draw(dtypes) if dtype is None else dtype
    random = np.random.default_rng(draw(st.integers(0, 999)))
    a = random.uniform(-1, 1, (*batch, m, n))
    if dtype.kind == "c":
        a = a + 1j * random.uniform(-1, 1, a.shape)
    if kind == "square":
        a = a + 3 * np.sqrt(n) * random.permutation(np.eye(n))
    if kind == "hermitian":
        a = a + adjoint(a)
    if kind == "definite":
        a = a @ adjoint(a) / max(n, 1) + np.eye(n)
    return draw(laid_out(a.astype(dtype)))


def assert_close(found, expected, slack=100):
    """The same type and shape, and values within some rounding errors of the largest."""
    assert (found.dtype, found.shape) == (expected.dtype, expected.shape)
    assert isinstance(found, np.ndarray) == isinstance(expected, np.ndarray)
    limit = slack * np.finfo(found.dtype).eps * np.abs(expected).max(initial=1)
    np.testing.assert_allclose(found, expected, rtol=0, atol=limit, equal_nan=False)


def assert_orthonormal(q):
    product = adjoint(q) @ q
    assert_close(product, np.broadcast_to(np.eye(q.shape[-1], dtype=q.dtype), product.shape))
