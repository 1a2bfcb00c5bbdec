"""The generated functions: signatures, results, errors and stubs."""

import inspect
import pickle
import tomllib
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import ballast as bl

SPEC = Path(__file__).parents[3] / "capi" / "spec"
ROWS = {
    name: row
    for table in ("level1", "level2", "level3", "extensions", "statistics")
    for name, row in tomllib.loads((SPEC / f"{table}.toml").read_text(encoding="utf-8")).items()
}


@pytest.mark.parametrize("name", ROWS)
def test_every_routine_is_documented_and_checks_its_arguments(name):
    routine = getattr(bl, name)
    parameters = inspect.signature(routine).parameters
    assert len(parameters) == len(ROWS[name]["parameters"]) + 1
    assert routine.__doc__.startswith(ROWS[name]["doc"])
    required = [key for key, each in parameters.items() if each.default is each.empty]
    with pytest.raises(bl.ArgumentTypeError, match=f"{name}: '{required[0]}' is missing"):
        routine()
    with pytest.raises(bl.ArgumentTypeError, match=f"{name}: {required[0]} is of type numpy.ndarray.*asarray"):
        routine(**dict.fromkeys(required, np.ones(2)))


def test_the_fixed_signatures():
    assert str(inspect.signature(bl.gemm)) == (
        "(a, b, c=None, *, alpha=1, beta=0, op_a='N', op_b='N', precision='full', stream=None)"
    )
    assert str(inspect.signature(bl.trsm)) == (
        "(a, b, *, uplo='lower', side='left', op='N', unit_diagonal=False, alpha=1, stream=None)"
    )


def test_a_host_form_gives_a_number_at_rank_0_and_an_array_otherwise():
    x = bl.asarray([[3.0, 4.0], [5.0, 12.0]])
    assert (bl.nrm2(x[0]), bl.asum(x[0]), bl.dot(x[0], x[1]), x.sum(), x.argmax(), x.all()) == (5, 7, 63, 24, 3, True)
    assert [type(each) for each in (x.sum(), x.argmax(), x.any(), (x * 1j).sum())] == [float, int, bool, complex]
    assert bl.nrm2(x).tolist() == [5, 13]
    assert bl.sum(x, 0).tolist() == x.sum(axis=(0,)).tolist() == [8, 16]
    assert x.max(keepdims=True).tolist() == [[12]]
    assert x.cumsum(1, dtype=np.float32).dtype == "float32"
    assert bl.asarray([2**64 - 1], "uint64").max() == 2**64 - 1


@pytest.mark.parametrize("alpha", [2, 2.0, 2 + 0j, np.float32(2), np.int8(2), np.array(2.0), Fraction(2)])
def test_a_coefficient_is_any_kind_of_number(alpha):
    assert bl.axpy(bl.ones(2), bl.ones(2), alpha=alpha).tolist() == [3, 3]


@pytest.mark.parametrize(
    ("call", "builtin", "message"),
    [
        (lambda a: a @ a, ValueError, r"^matmul: .*\(2, 3\)"),
        (lambda a: bl.gemm(a, a.T.astype("float32")), TypeError, "float32"),
        (lambda a: bl.gemm(a, a, op_b="X"), ValueError, "op_b is 'X', but must be one of 'N', 'T', 'C'"),
        (lambda a: bl.gemm(a, a, None, 2), TypeError, "by keyword"),
        (lambda a: bl.gemm(a, a, gamma=1), TypeError, "gamma"),
        (lambda a: bl.gemm(a, a, a=a), TypeError, "twice"),
        (lambda a: bl.trsv(a[:, :2], a[0, :2], unit_diagonal="N"), TypeError, "a bool"),
        (lambda a: bl.scal(a, alpha="2"), TypeError, "a number"),
        (lambda a: bl.scal(a, alpha=a[0, 0]), TypeError, "host number"),
        (lambda a: bl.scal(a, alpha=10**400), ValueError, "range"),
        (lambda a: bl.broadcast_to(a, (2**50, 2, 3)).numpy(), MemoryError, "numpy"),
        (lambda a: bl.map("x => x", np.ones(2)), TypeError, "^map: .*asarray"),
        (lambda a: bl.herk(a, alpha=1j), TypeError, "real"),
        (lambda a: bl.scal(a, stream=0), TypeError, "Stream"),
        (lambda a: bl.scal(bl.broadcast_to(a, (2, 2, 3)), alpha=2), ValueError, "overlap"),
        (lambda a: a.sum(axis=2), IndexError, "2"),
        (lambda a: a.sum(axis=2**64), ValueError, "64 bits"),
        (lambda a: a.sum(axis=1.0), TypeError, "integer"),
        (lambda a: a.astype("float8"), TypeError, "must be one of float16"),
        (lambda a: a.T.reshape(6), ValueError, "copy"),
        (lambda a: a.as_strided(1, 1, 2**63 - 1), IndexError, "offset|bounds"),
        (lambda a: bl.empty(2**50), MemoryError, "bytes"),
        (lambda a: bl.empty((1,) * 9), ValueError, "8"),
        (lambda a: bl.empty(-1), ValueError, "-1"),
        (lambda a: bl.device("abacus"), ValueError, "abacus"),
        (lambda a: bl.device("cpu\0"), ValueError, "zero"),
        (lambda a: bl.device(0), TypeError, "str"),
        (lambda a: bl.map("x => x + z", a), ValueError, r"(?s)column 10.*\^"),
    ],
)
def test_an_error_is_ours_and_pythons(call, builtin, message):
    a = bl.ones((2, 3))
    with pytest.raises(builtin, match=message) as caught:
        call(a)
    assert isinstance(caught.value, bl.Error)
    assert type(pickle.loads(pickle.dumps(caught.value))) is caught.type
    assert a.sum() == 6


def test_operands_on_two_devices_are_refused(opencl):
    here, there = bl.asarray([1.0]), bl.asarray([1.0], device=opencl)
    for call in (lambda: here + there, lambda: bl.dot(here, there), lambda: there.assign(here)):
        with pytest.raises(bl.DeviceMismatchError):
            call()


def test_the_stubs_check_a_users_code(run_python, tmp_path):
    pytest.importorskip("mypy")
    program = tmp_path / "program.py"
    program.write_text(
        "import ballast as bl\n"
        "a: bl.Array = bl.eye(2, dtype=bl.float32)\n"
        "a[0] = (2 * bl.gemm(a, a, op_a='T') @ a.T)[1]\n"
        "bl.trsm(a, a, uplo='lwoer')\n"
    )
    cache = Path(bl.__file__).parents[2] / "mypy-cache"
    found = run_python(None, "-m", "mypy", "--strict", "--cache-dir", str(cache), str(program)).stdout
    assert [line.split(":")[1] for line in found.splitlines() if ": error:" in line] == ["4"], found


def test_a_total_is_as_wide_as_its_output():
    x = bl.full(4, 2**30, "int32")
    assert bl.sum(x, out=bl.empty((), "int64")).item() == 2**32
    assert bl.prod(x[:2], out=bl.empty((), "float64")).item() == 2**60
    assert bl.cumsum(x, out=bl.empty(4, "int64"))[3].item() == 2**32
    assert bl.sum(bl.asarray([2**24, 1], "float32"), out=bl.empty((), "float64")).item() == 2**24 + 1


def test_a_position_is_never_rounded():
    with pytest.raises(TypeError, match="out is float16, but a position is int64"):
        bl.argmax(bl.arange(3000), out=bl.empty((), "float16"))


def test_refusals_quote_what_was_given():
    with pytest.raises(ValueError, match=r"shape is \(-1, -1\)"):
        bl.ones(4).reshape(-1, -1)
    with pytest.raises(ValueError, match=r"b has shape \(4,\)"):
        bl.trsm(bl.eye(3), bl.ones(4))
    with pytest.raises(ValueError, match="y may overlap x"):
        bl.rot(*[bl.ones(4)] * 2, c=0, s=1)
    with pytest.raises(IndexError, match="64 bits"):
        bl.ones(4)[2**64]
