"""PyTorch on the CPU. It is large, so these run only where it happens to be installed."""

import pytest

import ballast as bl

torch = pytest.importorskip("torch")


@pytest.mark.parametrize("dtype", bl.DType)
def test_memory_is_shared_both_ways(dtype):
    tensor = torch.zeros(3, 4, dtype=getattr(torch, dtype))
    a = bl.from_dlpack(tensor.T[1:])
    assert (a.dtype, a.shape, a.strides) == (dtype, (3, 3), (1, 4))
    a[0, 2] = 1
    back = torch.from_dlpack(a[0, 1:])
    assert tensor[2, 1].item() == 1 and back.dtype == tensor.dtype and back.data_ptr() == tensor[1, 1].data_ptr()


def test_asarray_copies_a_tensor_and_widens_small_integers():
    tensor = torch.ones(2)
    a = bl.asarray(tensor)
    tensor[0] = 5
    assert a.tolist() == [1, 1] and bl.asarray(tensor.to(torch.int16)).dtype == "int32"


def test_lazy_signs_are_never_dropped():
    conjugate = torch.tensor([1 + 2j, 3 + 4j]).conj()
    for tensor in (conjugate, conjugate.imag):
        with pytest.raises(BufferError):
            bl.from_dlpack(tensor)


@pytest.mark.parametrize("imports", ["torch, ballast", "ballast, torch"])
def test_two_blas_libraries_share_a_process(run_python, imports):
    code = f"""
        import {imports}
        tensor = torch.randint(-3, 4, (700, 700)).float()
        a = ballast.from_dlpack(tensor)
        print(all(torch.equal(torch.from_dlpack(a @ a), tensor @ tensor) for _ in range(3)))
    """
    child = run_python(code)
    assert (child.stdout, child.stderr, child.returncode) == ("True\n", "", 0)


def test_a_reversed_view_is_refused_and_does_not_abort():
    a = bl.arange(4.0, device="cpu")
    for take in (torch.from_dlpack, torch.tensor, torch.as_tensor):
        with pytest.raises(BufferError, match="negative strides"):
            take(a[::-1])
    assert torch.from_dlpack(a[::-1].copy()).tolist() == [3, 2, 1, 0]
    assert torch.from_dlpack(a[::-1][:1]).tolist() == [3]


def test_asarray_never_takes_our_bytes_for_float32():
    with pytest.raises(RuntimeError, match="buffer"):
        torch.asarray(bl.arange(4.0, device="cpu"))
