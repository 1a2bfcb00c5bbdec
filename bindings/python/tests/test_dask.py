import operator
import os

import numpy as np
import pytest

import ballast as bl

distributed = pytest.importorskip("distributed")
da = pytest.importorskip("dask.array")
bd = pytest.importorskip("ballast.dask")

HOST = np.random.default_rng(0).integers(-5, 6, (3, 10, 10)).astype("float32")


def here(array):
    return array.compute(scheduler="synchronous")


@pytest.mark.parametrize(("left", "right"), [(HOST[0], HOST[1, :, :7]), (HOST, HOST[0]), (HOST[:1], HOST)])
def test_products_with_uneven_chunks_and_broadcast_batches(left, right):
    product = bd.matmul(da.from_array(left, chunks=4), da.from_array(right, chunks=2))
    np.testing.assert_array_equal(here(product), left @ right, strict=True)


@pytest.mark.parametrize("matrices", [slice(None), 0])
def test_batched_solves(matrices):
    a = (np.triu(HOST) + 20 * np.eye(10, dtype="float32"))[matrices]
    b = da.from_array(HOST[..., :4].copy(), chunks=(2, 3, 3))
    np.testing.assert_allclose(a @ here(bd.trsm(da.from_array(a, chunks=2), b, uplo="upper")), HOST[..., :4], atol=1e-5)
    np.testing.assert_array_equal(here(b), HOST[..., :4])


def test_maps_broadcast_and_return_tuples():
    x, y = da.from_array(HOST, chunks=4), da.from_array(HOST[0, 0], chunks=3)
    np.testing.assert_array_equal(here(bd.map("x, y => 2*x + y", x, y)), 2 * HOST + HOST[0, 0], strict=True)
    larger, above = bd.map(lambda x, y: (bl.maximum(x, y), x > 1), x, y)
    np.testing.assert_array_equal(here(larger), np.maximum(HOST, HOST[0, 0]), strict=True)
    np.testing.assert_array_equal(here(above), HOST > 1, strict=True)


@pytest.mark.parametrize("axis", [None, -1, (0, 2)])
@pytest.mark.parametrize("keepdims", [False, True])
def test_reductions_map_once_and_count_every_block(axis, keepdims):
    low, mean = bd.reduce(
        da.from_array(HOST, chunks=(2, 3, 2)),
        map=lambda x: (x, x * x),
        combine=lambda a, b: (bl.minimum(a[0], b[0]), a[1] + b[1]),
        finish=lambda a: (a[0], a[1] / bl.count),
        axis=axis,
        keepdims=keepdims,
    )
    np.testing.assert_array_equal(here(low), HOST.min(axis, keepdims=keepdims), strict=True)
    np.testing.assert_allclose(here(mean), (HOST * HOST).mean(axis, keepdims=keepdims), rtol=1e-6)


def test_the_identity_never_pads():
    x = da.from_array(np.array([-3.0, -2.0]), chunks=((1, 0, 1),))
    assert here(bd.reduce(x, combine=bl.maximum, identity=0)) == -2
    assert here(bd.reduce(da.empty((0, 4), chunks=2), combine=operator.add, identity=7)) == 7


def test_mistakes_are_raised_before_any_task():
    x = da.ones((4, 3), chunks=2)
    with pytest.raises(bl.ShapeError):
        bd.matmul(x, x)
    with pytest.raises(bl.ExpressionError, match="commutative"):
        bd.reduce(x, combine="a, b => a + b*b")
    with pytest.raises(bl.UnsupportedError, match="index"):
        bd.map(lambda x: x + bl.index, x)


def test_a_worker_ends_midway_and_the_result_is_still_right(opencl, tmp_path):
    marker = str(tmp_path / "ended")

    def end_this_worker_once(block, block_id=None):
        if block_id == (2, 2) and not os.path.exists(marker):
            open(marker, "x").close()
            os._exit(1)
        return block

    host = np.random.default_rng(1).integers(-2, 3, (64, 64)).astype("float32")
    with bd.local_cluster(["cpu", opencl]) as cluster, distributed.Client(cluster) as client:
        assert sorted(client.run(lambda: bl.device().name).values()) == ["cpu", opencl.name]
        a = da.from_array(host, chunks=16)
        square = bd.matmul(a, a).map_blocks(end_this_worker_once, meta=a._meta)
        cube = bd.matmul(square, a)
        total = bd.reduce(square, map="x => x*x", combine="a, b => a + b", identity=0)
        cube, total = client.compute([cube, total], sync=True)
    assert os.path.exists(marker)
    np.testing.assert_array_equal(cube, host @ host @ host)
    assert total == ((host @ host) ** 2).sum()
