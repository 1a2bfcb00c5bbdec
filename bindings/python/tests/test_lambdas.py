import math
import operator
import pickle
from functools import reduce

import numpy as np
import pytest

import ballast as bl
from ballast import _elementwise
from ballast._translation import Translator

VALUES = np.array([0.25, 0.5, 0.75])
REFERENCES = {
    "rsqrt": lambda x: x**-0.5,
    "erf": np.vectorize(math.erf),
    "logb": lambda x: np.frexp(x)[1] - 1,
    "make_complex": lambda x, y: x + 1j * y,
}


def translated(function, inputs=1):
    translator = Translator(())
    return translator.text(function, "map", (1,) * inputs), translator.captures


@pytest.mark.parametrize("name", _elementwise.__all__)
def test_each_function_on_arrays_in_lambdas_and_by_numpys_name(name):
    function, reference = getattr(bl, name), REFERENCES.get(name) or getattr(np, name)
    host = (VALUES, np.array([-1, 1, 2]), np.full(3, 3.0))[: len(function._parameters)]
    arrays = [bl.asarray(each) for each in host]
    expected = reference(*host)
    np.testing.assert_allclose(function(*arrays), expected)
    np.testing.assert_allclose(bl.map(function, *arrays), expected)
    np.testing.assert_allclose(function(*(each[0] for each in host)), expected[0])
    if name not in REFERENCES:
        np.testing.assert_allclose(bl.map(reference, *arrays), expected)


@pytest.mark.parametrize("name", _elementwise._NUMPY_FORMS)
def test_numpys_names_for_operators(name):
    ufunc = getattr(np, name)
    host = (np.array([-5, 0, 6]), np.array([2, 1, 3]))[: ufunc.nin]
    np.testing.assert_array_equal(bl.map(ufunc, *map(bl.asarray, host)), ufunc(*host))


def test_a_new_value_keeps_the_text():
    results = [translated(lambda x, alpha=alpha: alpha * x**2) for alpha in (0, 1, 2.5)]
    assert results == [("(x) => ($0 * (x ** 2))", [alpha]) for alpha in (0, 1, 2.5)]


def test_shared_subexpressions_become_locals():
    assert translated(lambda x, y: (d := x - y) * d, 2) == ("(x, y) => t0 = (x - y); (t0 * t0)", [])


def test_an_unpickled_value_is_not_taken_for_another():
    def shifted(x):
        row = bl.index(0)
        row.serial = x.serial  # as one made in another process may have
        return x + pickle.loads(pickle.dumps(row))

    assert bl.map(shifted, bl.asarray([10, 20, 30])).tolist() == [10, 21, 32]


def test_a_long_component_leaves_a_tuple_whole():
    def results(x):
        return tuple(reduce(lambda total, _: -total, range(count), x) for count in (20, 21, 80))

    assert [each.tolist() for each in bl.map(results, bl.asarray([1, 2]))] == [[1, 2], [-1, -2], [1, 2]]


def test_loops_unroll_without_blowing_up():
    x = bl.asarray(VALUES)
    coefficients = np.linspace(-1, 1, 1500)
    horner = bl.map(lambda x: reduce(lambda total, c: total * x + c, coefficients), x)
    np.testing.assert_array_equal(horner, np.polyval(coefficients, VALUES))
    doubled = bl.map(lambda x: reduce(lambda total, _: total + total, range(100), x), x)
    np.testing.assert_array_equal(doubled, VALUES * 2.0**100)


def test_captured_arrays_tuples_casts_and_the_index(device):
    x, alpha = bl.asarray([1, 2, 3], "float32", device), bl.asarray(10, "float32", device)
    scaled, position = bl.map(lambda x: (alpha * x + alpha, (bl.index + bl.index(0)).astype(np.int32)), x)
    assert (scaled.tolist(), position.tolist(), position.dtype) == ([20, 30, 40], [0, 2, 4], "int32")


def test_text_takes_captures_numbers_and_outputs():
    x = bl.arange(3.0)
    outputs = bl.empty(3), bl.empty(3)
    assert bl.map("x, y => ($0 * x, y)", x, 5, captures=[2], out=outputs) is outputs
    assert [each.tolist() for each in outputs] == [[0, 2, 4], [5, 5, 5]]


def test_reductions_return_numbers_or_arrays(device):
    x = bl.asarray([[1, 5], [4, 2]], "float32", device)
    distance = {"map": lambda x, y: abs(x - y), "combine": bl.maximum, "identity": 0}
    assert bl.reduce(x, x[0], **distance) == 3
    assert bl.reduce(x, x[0], axis=1, **distance).tolist() == [0, 3]
    assert bl.reduce(x, x[0], axis=(0, 1), keepdims=True, **distance).tolist() == [[3]]
    out = bl.empty((), "float32", device)
    assert bl.reduce(x, x[0], out=out, **distance) is out and out.item() == 3
    assert bl.scan(x, combine="a, b => a + b", identity=0, axis=0).tolist() == [[1, 5], [5, 7]]


def test_tuple_accumulators():
    host = np.random.default_rng(0).standard_normal(1000)
    x = bl.asarray(host)

    def larger(a, b):
        (v, i), (w, j) = a, b
        return bl.where((v > w) | (v == w) & (i < j), a, b)

    def welford(a, b):
        (n, m, s), (k, u, t) = a, b
        d = u - m
        return n + k, m + d * k / (n + k), s + t + d * d * n * k / (n + k)

    assert bl.reduce(x, map=lambda x: (x, bl.index), combine=larger) == (host.max(), host.argmax())
    signed = {"map": lambda x: bl.where(x > 0, (x, bl.index), (-x, bl.index)), "finish": lambda a: a[1]}
    assert bl.reduce(x, combine=larger, **signed) == abs(host).argmax()
    variance = bl.reduce(x, map=lambda x: (1, x, 0), combine=welford, finish=lambda a: a[2] / bl.count)
    assert variance == pytest.approx(host.var())
    by_index = bl.reduce(x, map="x => (x, -x)", combine=lambda a, b: (bl.maximum(a[0], b[0]), bl.maximum(a[1], b[1])))
    assert by_index == (host.max(), -host.min())


def test_a_combiners_constants_take_part_in_its_laws():
    def log_sum(a, b):
        return bl.maximum(a, b) + bl.log(1 + 10 ** (-abs(a - b))) / bl.log(10 + 0 * a)

    assert bl.reduce(bl.asarray(VALUES), combine=log_sum) == pytest.approx(np.log10((10**VALUES).sum()))


def test_scans_keep_order():
    a, b = bl.asarray([2, 3, 4]), bl.asarray([1, 1, 1])
    affine = bl.scan(a, b, combine=lambda f, g: (f[0] * g[0], f[1] * g[0] + g[1]), finish=lambda f: f[1])
    assert affine.tolist() == [1, 4, 17]
    assert bl.scan(a, combine=operator.add, identity=0, exclusive=True, out=a).tolist() == [0, 2, 5]


@pytest.mark.parametrize(
    ("function", "name"),
    [
        (lambda x: x if x > 0 else -x, "`if`"),
        (lambda x: x > 0 and x < 1, "`and`"),
        (lambda x: not x, "`not`"),
        (lambda x: 0 < x < 1, "chained comparison"),
        (lambda x: max(x, 0), "`max`"),
        (lambda x: x in (1, 2), "`in`"),
        (lambda x: x in {1, 2}, "set"),
        (lambda x: math.sqrt(x), r"math\.sqrt"),
        (lambda x: int(x), r"int\(\)"),
        (lambda x: [1, 2][x], "indexing"),
        (lambda x: x - x[0], "Indexing"),
        (lambda x: x == "a", "str"),
        (lambda x: x * np.ones(3), "ndarray"),
        (lambda x: np.gcd(x, 2), r"numpy\.gcd"),
        (lambda x: np.sum(x), r"numpy\.sum"),
        (lambda x: x.clip(0, 1), "clip"),
        (lambda x: None, "NoneType"),
        (lambda x, y: x, "argument"),
    ],
)
def test_what_cannot_be_translated_is_refused_by_name(function, name):
    with pytest.raises(bl.TraceError, match=name):
        bl.map(function, bl.ones(3))


def test_a_value_of_another_lambda_is_refused():
    x = bl.ones(3)
    with pytest.raises(bl.TraceError, match="outside"):
        bl.map(lambda outer: bl.map(lambda inner: inner + outer, x), x)
