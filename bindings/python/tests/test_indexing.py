import random

import numpy as np
import pytest

import ballast as bl


def random_key(chance):
    def bound():
        return chance.choice([None, chance.randint(-6, 6), 10**30, -(10**30)])

    def index():
        step = chance.choice([None, 1, 2, -1, -3, 10**30])
        return chance.choice(
            [chance.randint(-4, 4), np.int32(1), slice(bound(), bound(), step), slice(None), None, ...]
        )

    key = tuple(index() for _ in range(chance.randint(0, 5)))
    return key[0] if len(key) == 1 else key


def test_random_keys_read_and_write_as_in_numpy():
    chance = random.Random(0)
    host = np.arange(60).reshape(3, 4, 5)
    a = bl.asarray(host)
    for trial in range(3000):
        key = random_key(chance)
        try:
            expected = host[key]
        except IndexError:
            with pytest.raises(IndexError):
                a[key]
            continue
        np.testing.assert_array_equal(a[key].numpy(), expected, str(key), strict=True)
        host[key] = a[key] = expected + 1 if trial % 2 else trial
        assert a.tolist() == host.tolist(), key


def test_assignment_takes_numbers_arrays_and_host_data(device):
    a = bl.zeros((3, 3), "float32", device)
    a[0] = [1, 2, 3]
    a[1:, 0] = np.float64(7)
    a[1:, 1:] = np.array([8, 9], ">i2")
    a[2] = a[0, ::-1]
    a[1, 1] += 1
    a[:, 0] = a[::-1, 0]
    assert a.tolist() == [[3, 2, 3], [7, 9, 9], [1, 2, 1]]


@pytest.mark.parametrize("make", [tuple, lambda data: [[data]], lambda data: bl.asarray([data])])
def test_tuples_and_leading_axes_of_length_1_are_assigned(make):
    a = bl.zeros(2)
    a[:] = make([1, 2])
    assert a.tolist() == [1, 2]


def test_a_device_index_selects():
    x = bl.asarray([1.0, -7.0, 3.0])
    assert x[bl.iamax(x, out=bl.empty((), "int64"))].item() == -7


@pytest.mark.parametrize("key", [[0, 1], np.array([0]), np.array([True, False]), True, (0, [1]), (0, (0, 1)), "mask"])
def test_fancy_indexing_is_refused_by_name(key):
    a = bl.ones((2, 2))
    key = a > 0 if isinstance(key, str) else key
    with pytest.raises(IndexError, match="fancy indexing"):
        a[key]
    with pytest.raises(IndexError, match="fancy indexing"):
        a[key] = 0
    assert a.sum() == 4


@pytest.mark.parametrize(
    ("key", "builtin", "message"),
    [
        ((0, 3), IndexError, "axis 1 has length 3"),
        (10**30, IndexError, "axis 0"),
        (1.0, IndexError, "float"),
        (slice(0.5), TypeError, "integers"),
        (slice(None, None, 0), ValueError, "step"),
    ],
)
def test_bad_keys(key, builtin, message):
    with pytest.raises(builtin, match=message) as caught:
        bl.ones((2, 3))[key]
    assert isinstance(caught.value, bl.Error)
