"""Making, printing, converting and pickling arrays."""

import array
import copy
import pickle
from pathlib import Path

import numpy as np
import pytest

import ballast as bl

NUMPY_DTYPES = [dtype.value for dtype in bl.DType if dtype != "bfloat16"]
GRID = np.arange(24.0).reshape(2, 3, 4)
LAYOUTS = {
    "fortran": np.asfortranarray(GRID),
    "negative steps": GRID[::-1, :, ::-2],
    "other byte order": GRID.astype(">f4"),
    "other byte order, complex": (GRID * 1j).astype(">c16"),
    "unaligned": np.frombuffer(b"\0" + GRID.tobytes(), offset=1),
    "field of a record": np.array([(1, 2.5), (3, 4.5)], "i1, f8")["f1"],
    "read-only and broadcast": np.broadcast_to(GRID[0, 0], (3, 4)),
    "rank 0": np.array(2.5),
    "scalar": np.float32(2.5),
    "empty": np.empty((2, 0, 3)),
    "nothing masked": np.ma.array([1.0, 2.0]),
    "long long": np.array([1, 2], np.longlong),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_numpy_array_is_accepted(device, layout):
    host = LAYOUTS[layout]
    a = bl.asarray(host, device=device)
    assert (a.shape, a.dtype, a.device) == (host.shape, host.dtype.name, device)
    np.testing.assert_array_equal(a.numpy(), host)
    np.testing.assert_array_equal(bl.asarray(host, "complex64", device).numpy(), host)


@pytest.mark.parametrize("dtype", NUMPY_DTYPES)
def test_dtypes_are_numpys(device, dtype):
    a = bl.asarray([0, 1, 1], dtype=np.dtype(dtype).type, device=device)
    assert a.dtype == dtype and a.dtype == np.dtype(dtype) and np.dtype(dtype) == a.dtype and a.dtype in {dtype}
    assert a.dtype != "bfloat16" and a.dtype != None and str(a.dtype) == dtype  # noqa: E711
    np.testing.assert_array_equal(a.numpy(), np.array([0, 1, 1], a.dtype), strict=True)
    assert a.nbytes == a.numpy().nbytes


def test_bfloat16_comes_back_as_float32():
    a = bl.asarray([1.0, 1 + 2**-7, 1 + 2**-9], "bfloat16")
    np.testing.assert_array_equal(np.asarray(a), np.float32([1, 1 + 2**-7, 1]), strict=True)
    assert (a[1].numpy().shape, a[1].item()) == ((), 1 + 2**-7)


@pytest.mark.parametrize(("narrow", "wide"), [("int8", "int32"), (">i2", "int32"), ("uint16", "uint32")])
def test_small_integers_are_widened(narrow, wide):
    ends = [np.iinfo(narrow).min, np.iinfo(narrow).max]
    a = bl.asarray(np.array(ends, narrow))
    assert (a.dtype, a.tolist()) == (wide, ends)


def test_other_host_data():
    assert bl.asarray([2**64 - 1, 1], "uint64").tolist() == [2**64 - 1, 1]
    assert bl.asarray([10**30, 1], "float64").tolist() == [1e30, 1]
    assert bl.asarray(range(3)).tolist() == [0, 1, 2]
    assert bl.asarray(array.array("f", [1, 2])).dtype == "float32"
    assert bl.asarray(np.uint8([0, 2]).view(bool)).sum() == 1
    assert bl.asarray(np.array([np.nan, 1e30]), "int32").tolist() == [0, 2**31 - 1]


MASKED = np.ma.array([1.0, 2.0], mask=[False, True])


@pytest.mark.parametrize(
    ("data", "dtype", "error"),
    [
        (MASKED, None, bl.ArgumentError),
        ([[MASKED]], None, bl.ArgumentError),
        (np.ma.masked, None, bl.ArgumentError),
        ([[1], [2, 3]], None, bl.ArgumentError),
        ([300], "uint8", bl.ArgumentError),
        ([1j], "float32", bl.DTypeError),
        (["1"], "float32", bl.DTypeError),
        ([None], "float32", bl.DTypeError),
        (np.ones(2, np.longdouble), None, bl.DTypeError),
        (np.ones(2, "m8[s]"), None, bl.DTypeError),
    ],
)
def test_data_that_would_change_is_refused(data, dtype, error):
    with pytest.raises(error):
        bl.asarray(data, dtype)
    with pytest.raises(error):
        bl.empty(2, dtype)[...] = data


def test_asarray_copies_foreign_data_only(device):
    host = np.ones(3, "float32")
    a = bl.asarray(host, device=device.name)
    host[0] = 5
    a.numpy()[1] = 5
    assert a.tolist() == [1, 1, 1]
    assert bl.asarray(a) is a and bl.asarray(a, "float32", device) is a
    assert bl.asarray(a, device="cpu").device == bl.device("cpu")


@pytest.mark.parametrize(
    "make",
    [
        lambda m: m.zeros((2, 3)),
        lambda m: m.ones(3, dtype="int32"),
        lambda m: m.ones((), dtype=bool),
        lambda m: m.full((2,), 7),
        lambda m: m.full([2], 1j),
        lambda m: m.full(2, np.float32(0.1)),
        lambda m: m.arange(5),
        lambda m: m.arange(10, 0, -3),
        lambda m: m.arange(0, 1, 0.25),
        lambda m: m.arange(3, 1),
        lambda m: m.arange(4, dtype="float32"),
        lambda m: m.eye(3),
        lambda m: m.eye(2, 4, k=1, dtype="complex64"),
        lambda m: m.zeros_like(m.arange(3)),
        lambda m: m.broadcast_to(m.arange(3), (2, 3)),
        lambda m: m.arange(24).reshape(2, -1, 4).T,
        lambda m: m.arange(24).reshape((2, 3, 4)).mT,
        lambda m: m.arange(24).reshape(2, 3, 4).transpose(1, 0, 2),
        lambda m: m.arange(12).reshape(3, 4).diagonal(1),
        lambda m: (m.arange(3) * (1 + 2j)).imag,
        lambda m: m.arange(3).real,
    ],
)
def test_creation_and_views_agree_with_numpy(make):
    np.testing.assert_array_equal(make(bl).numpy(), make(np), strict=True)


def test_conversion_to_python():
    a = bl.arange(6).reshape(3, 2)
    assert (len(a), int(a[1, 1]), float(a[1, 0]), complex(a[0, 1]), bool(a[0, 0])) == (3, 3, 2.0, 1, False)
    assert [row.tolist() for row in reversed(a)] == [[4, 5], [2, 3], [0, 1]]
    assert "abcdef"[a[1, 1]] == "d" and f"{a[2, 1]:03d}" == "005"
    assert 4 in a and 6 not in a and "4" not in a
    for refused in (lambda: len(a[0, 0]), lambda: iter(a[0, 0]), lambda: int(a), lambda: float(a[0, 0] * 1j)):
        with pytest.raises(TypeError):
            refused()
    with pytest.raises(ValueError, match="ambiguous"):
        bool(a)
    with pytest.raises(TypeError):
        hash(a)


def test_arrays_print_their_values():
    assert repr(bl.eye(2, dtype="int32")) == "Array([[1, 0],\n       [0, 1]], dtype='int32', device='cpu')"
    assert str(bl.arange(2000)) == "[   0,    1,    2, ..., 1997, 1998, 1999]"
    assert repr(bl.empty((0, 2))) == "Array([], shape=(0, 2), dtype='float64', device='cpu')"


@pytest.mark.parametrize("protocol", range(2, pickle.HIGHEST_PROTOCOL + 1))
def test_pickling(device, protocol):
    a = bl.asarray(GRID, "float32", device)[:, ::-1]
    b, same = pickle.loads(pickle.dumps((a, device), protocol))
    assert (b.dtype, b.device, same, b.tolist()) == (a.dtype, device, device, a.tolist())


def test_copies_do_not_alias():
    a = bl.asarray([1, 2], "bfloat16")
    copies = copy.copy(a), copy.deepcopy([a])[0], pickle.loads(pickle.dumps(a))
    a[0] = 9
    assert [(each.dtype, each.tolist()) for each in copies] == [("bfloat16", [1, 2])] * 3


def test_a_stored_pickle_opens_and_a_later_format_is_refused():
    stored = (Path(__file__).parent / "format1.pickle").read_bytes()
    a = pickle.loads(stored)
    assert (a.dtype, a.device.name, a.tolist()) == ("float32", "cpu", [[1, 2, 3], [4, 5, 6.5]])
    with pytest.raises(bl.UnsupportedError, match="format 99"):
        pickle.loads(stored.replace(b"(I1\n", b"(I99\n"))
