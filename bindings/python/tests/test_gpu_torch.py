"""PyTorch on a stream that is not the default. A long product comes first, so that a missing wait shows."""

import pytest

import ballast as bl

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="PyTorch finds no GPU")
N = 4096


@pytest.fixture
def stream(cuda):
    with torch.cuda.stream(torch.cuda.Stream()):
        yield torch.cuda.current_stream()


def test_we_wait_for_torch(stream):
    ones = torch.ones(N, N, device="cuda")
    product = ones @ ones
    a = bl.from_dlpack(product.T)
    assert (a.native_memory, a.strides, a.min()) == (product.data_ptr(), (1, N), N)


def test_torch_waits_for_us(cuda, stream):
    ours = cuda.stream()
    ones = bl.ones((N, N), "float32", stream=ours)
    product = bl.matmul(ones, ones, stream=ours)
    shared = torch.from_dlpack(product)
    assert (shared.data_ptr(), shared.min().item()) == (product.native_memory, N)


def test_a_solve_on_torchs_stream(cuda, stream):
    a = torch.tensor([[1.0, 0, 0], [2, -1, 0], [3, -2, 1]], device="cuda")
    b = torch.tensor([-1, -1, 0.5], device="cuda")
    bl.trsv(bl.from_dlpack(a), bl.from_dlpack(b), stream=cuda.borrow_stream(stream))
    assert b.tolist() == [-1, -1, 1.5]
