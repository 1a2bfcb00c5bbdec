"""The five jobs, on the inputs that were reported against other libraries."""

import gc
import itertools

import numpy as np
import pytest

import ballast as bl


def test_largest_magnitude_goes_to_the_host_or_the_device_in_any_order(device):
    x = bl.asarray([1, -7, 3], dtype="float32", device=device)
    index = bl.empty((), dtype="int64", device=device)
    assert bl.iamax(x, out=index) is index
    assert (bl.iamax(x), type(bl.iamax(x)), index.item()) == (1, int, 1)


def test_triangular_solve(device):
    a = bl.asarray([[1, 0, 0], [2, -1, 0], [3, -2, 1]], dtype="float32", device=device)
    b = bl.asarray([[-1], [-1], [0.5]], dtype="float32", device=device)
    assert bl.trsv(a, b[:, 0].copy(), uplo="lower").tolist() == [-1, -1, 1.5]
    assert bl.trsm(a, b, uplo="lower", side="left", op="N", unit_diagonal=False, alpha=1) is b
    assert b.tolist() == [[-1], [-1], [1.5]]


@pytest.mark.parametrize(
    ("side", "uplo", "op", "unit"), list(itertools.product(("left", "right"), ("lower", "upper"), "NTC", (False, True)))
)
def test_each_spelling_of_a_solve_means_what_it_says(side, uplo, op, unit):
    matrix, sides = np.random.default_rng(0).random((2, 4, 4, 2)).view(complex)[..., 0] + 3 * np.eye(4)
    x = bl.trsm(bl.asarray(matrix), bl.asarray(sides), side=side, uplo=uplo, op=op, unit_diagonal=unit, alpha=2j)
    used = np.tril(matrix) if uplo == "lower" else np.triu(matrix)
    if unit:
        np.fill_diagonal(used, 1)
    used = {"N": used, "T": used.T, "C": used.T.conj()}[op]
    np.testing.assert_allclose(used @ x.numpy() if side == "left" else x.numpy() @ used, 2j * sides)


@pytest.mark.parametrize("parent_lives", [False, True])
def test_shrink_then_assign(device, parent_lives):
    a = bl.asarray([[row] * 5 for row in range(5)], dtype="float32", device=device)
    parent = a if parent_lives else None
    a = a[0:4]
    gc.collect()
    a[0, 0] = 1234
    assert a.tolist() == [[1234, 0, 0, 0, 0], [1] * 5, [2] * 5, [3] * 5]
    assert parent is None or parent[0, 0].item() == 1234


def test_sum_of_squares(device):
    x = bl.asarray([0, 1, 2, 3], dtype="float32", device=device)
    assert bl.reduce(x, map="x => x*x", combine="a, b => a + b", identity=0) == 14
    assert bl.reduce(x, map=lambda x: x * x, combine=lambda a, b: a + b, identity=0) == 14
    for faulty in ("a, b => a + b*b", lambda a, b: a + b * b):
        with pytest.raises(bl.ExpressionError, match=r"(?s)f\(2, 3\) is 11.*write map"):
            bl.reduce(x, combine=faulty, identity=0)
    assert x.tolist() == [0, 1, 2, 3]


def test_batched_products_on_any_strides(device):
    left, right = np.random.default_rng(0).integers(-4, 5, (2, 3, 6, 6)).astype("float32")
    a, b = bl.asarray(left, device=device), bl.asarray(right, device=device)
    np.testing.assert_array_equal(a[:, ::-1, ::2] @ b[0, :3], left[:, ::-1, ::2] @ right[0, :3])
    c = bl.gemm(a, b, bl.ones((3, 6, 6), "float32", device), alpha=2, beta=3, op_b="T", precision="full")
    np.testing.assert_array_equal(c, 2 * left @ right.mT + 3)
