import operator

import numpy as np
import pytest

import ballast as bl

ARITHMETIC = ["add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "and", "or", "xor", "lshift", "rshift"]
X, Y = np.array([[7, -3, 2], [0, 5, -8]]), np.array([2, 3, 1])


@pytest.mark.parametrize("name", [*ARITHMETIC, "lt", "le", "gt", "ge", "eq", "ne"])
def test_binary_operators_on_arrays_and_in_lambdas(name):
    op = getattr(operator, f"__{name}__")
    x, y = bl.asarray(X), bl.asarray(Y)
    for ours, theirs in (((x, y), (X, Y)), ((x, 3), (X, 3)), ((12, y), (12, Y)), ((np.int64(3), y), (3, Y))):
        np.testing.assert_array_equal(op(*ours).numpy(), op(*theirs), strict=True)
    np.testing.assert_array_equal(bl.map(op, x, y), op(X, Y))
    np.testing.assert_array_equal(bl.map(lambda y: op(5, y), y), op(5, Y))
    np.testing.assert_array_equal(bl.map(lambda x: op(x, 2), x), op(X, 2))


@pytest.mark.parametrize("name", ARITHMETIC)
@pytest.mark.parametrize("right", [2, Y])
def test_in_place_operators_write_through_a_view(name, right):
    op = getattr(operator, f"__i{name}__")
    host = X.astype(float if name == "truediv" else int)
    parent = bl.asarray(host)
    view = parent[1]
    assert op(view, bl.asarray(right) if right is Y else right) is view
    op(host[1], right)
    np.testing.assert_array_equal(parent, host)


@pytest.mark.parametrize("op", [operator.neg, operator.pos, operator.invert, abs])
def test_unary_operators(op):
    np.testing.assert_array_equal(op(bl.asarray(X)), op(X))
    np.testing.assert_array_equal(bl.map(op, bl.asarray(X)), op(X))


def test_masks_combine_as_in_numpy():
    x = bl.asarray(X)
    np.testing.assert_array_equal((~(x > 0) | (x == 7) & (x != 2)).numpy(), ~(X > 0) | (X == 7) & (X != 2), strict=True)


def test_operators_on_each_device(device):
    x = bl.asarray([1, 4, 9], "float32", device)
    y = bl.where(x > 1, 2 * bl.sqrt(x), -1)
    y += x
    assert (y.dtype, y.tolist()) == ("float32", [0, 8, 15])


def test_matmul_follows_numpys_ranks():
    host = np.arange(9.0).reshape(3, 3)
    a = bl.asarray(host)
    np.testing.assert_array_equal(a[0] @ a, host[0] @ host)
    assert (a[0] @ a[1]).item() == host[0] @ host[1]
    a @= a
    np.testing.assert_array_equal(a, host @ host)


def test_ufuncs_run_on_the_device_or_are_refused():
    x = bl.asarray([1, 4], "float32")
    for result in (np.sqrt(x) * 2, np.float64(2) * np.sqrt(x), np.add(np.sqrt(x), np.sqrt(x), out=bl.empty_like(x))):
        assert (type(result), result.dtype, result.tolist()) == (bl.Array, "float32", [2, 4])
    assert np.sum(x) == 5 and np.allclose(x, [1, 4])
    with pytest.raises(TypeError, match=r"numpy\.gcd does not run on a device"):
        np.gcd(x, x)


@pytest.mark.parametrize("op", [operator.add, operator.mul, operator.eq, operator.matmul])
@pytest.mark.parametrize("data", [np.ones(2), [1.0, 1.0]])
def test_host_data_is_not_moved_silently(op, data):
    for operands in ((bl.ones(2), data), (data, bl.ones(2))):
        with pytest.raises(bl.ArgumentTypeError, match="asarray"):
            op(*operands)


def test_other_objects_get_their_turn():
    class Other:
        def __radd__(self, left):
            return "other"

    assert bl.ones(2) + Other() == "other"
    assert operator.eq(bl.ones(2), None) is False
