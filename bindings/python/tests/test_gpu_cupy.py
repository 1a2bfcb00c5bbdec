"""CuPy on a stream that is not the default. A long product comes first, so that a missing wait shows."""

import pytest

import ballast as bl

cupy = pytest.importorskip("cupy")
N = 4096


@pytest.fixture
def stream(cuda):
    with cupy.cuda.Stream(non_blocking=True) as current:
        yield current


@pytest.mark.parametrize("share", [bl.from_dlpack, bl.from_cuda_array_interface])
def test_we_wait_for_cupy(stream, share):
    ones = cupy.ones((N, N), "float32")
    product = ones @ ones
    a = share(product.T)
    assert (a.native_memory, a.strides, a.min()) == (product.data.ptr, (1, N), N)


@pytest.mark.parametrize("share", [cupy.from_dlpack, cupy.asarray])
def test_cupy_waits_for_us(cuda, stream, share):
    ours = cuda.stream()
    ones = bl.ones((N, N), "float32", stream=ours)
    product = bl.matmul(ones, ones, stream=ours)
    shared = share(product)
    assert (shared.data.ptr, float(shared.min())) == (product.native_memory, N)


def test_a_solve_on_cupys_stream(cuda, stream):
    a = cupy.array([[1, 0, 0], [2, -1, 0], [3, -2, 1]], "float32")
    b = cupy.array([-1, -1, 0.5], "float32")
    bl.trsv(bl.borrow(a.data, a.shape, a.dtype, cuda), bl.from_dlpack(b), stream=cuda.borrow_stream(stream))
    assert b.tolist() == [-1, -1, 1.5]
