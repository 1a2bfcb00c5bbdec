"""DLPack's stream handshake and __cuda_array_interface__, with Ballast at both ends, and a lost device."""

import ctypes
import weakref

import pytest

import ballast as bl


class Producer:
    def __init__(self, array):
        self.array, self.streams = array, []
        self.__dlpack_device__ = array.__dlpack_device__

    def __dlpack__(self, *, stream, **options):
        self.streams.append(stream)
        return self.array.__dlpack__(stream=stream, **options)


class Described:
    def __init__(self, array, **changes):
        self.array, self.__cuda_array_interface__ = array, array.__cuda_array_interface__ | changes


def test_the_consumer_names_its_stream(cuda):
    a = bl.full(6, 2, "float32", stream=cuda.stream())
    producer = Producer(a[::-2])
    shared = bl.from_dlpack(producer)
    assert producer.streams == [cuda.default_stream.native or 1]
    assert (shared.device, shared.strides, shared.sum(stream=cuda.stream())) == (cuda, (-2,), 6)


def test_the_producer_takes_every_kind_of_stream(cuda):
    a, stream = bl.ones(2, "float32", cuda), cuda.stream()
    for value in (None, -1, 1, 2, stream.native):
        assert "dltensor" in repr(a.__dlpack__(stream=value))
    with pytest.raises(ValueError, match="ambiguous"):
        a.__dlpack__(stream=0)


def test_the_interface_counts_bytes_and_keeps_its_owner(cuda):
    a = bl.asarray([[1, 2], [3, 4]], "float32", cuda)
    described = Described(a.T[1:])
    interface = described.__cuda_array_interface__
    assert (interface["typestr"], interface["strides"], interface["data"]) == (
        "<f4",
        (4, 8),
        (a.native_memory + 4, False),
    )
    alive, shared = weakref.ref(described), bl.from_cuda_array_interface(described)
    assert bl.asarray(described).tolist() == [[2, 4]]
    del described
    shared[0, 1] = 9
    shared.synchronize()
    assert alive() is not None and a.tolist() == [[1, 2], [3, 9]]


@pytest.mark.parametrize("changes", [{"mask": 1}, {"typestr": ">f4"}, {"strides": (3,)}])
def test_an_interface_that_no_view_matches_is_refused(cuda, changes):
    with pytest.raises(BufferError):
        bl.from_cuda_array_interface(Described(bl.empty(2, "float32", cuda), **changes))


def test_a_context_stream_and_pointer_are_borrowed(cuda):
    a, stream = bl.asarray([1, -7, 3], "float32", cuda), cuda.stream()
    a.synchronize()
    with bl.Device.borrow_cuda(cuda.native_context, stream.native) as device:
        assert bl.iamax(bl.borrow(a.native_memory, 3, "float32", device)) == 1


def test_everything_is_released_after_the_device_is_lost(cuda, run_python):
    if not hasattr(ctypes.CDLL("libcuda.so.1"), "cuda_standin_lose_device"):
        pytest.skip("only the stand-in for the driver can lose a device on request")
    code = """
        import ctypes, ballast as bl
        with bl.device("cuda") as device, device.stream() as stream, bl.ones(6, "float32", stream=stream) as a:
            event, view = stream.record(), a[1:]
            ctypes.CDLL("libcuda.so.1").cuda_standin_lose_device()
            try:
                view.numpy()
            except bl.DeviceLostError:
                print("lost")
        del event, view
        print(bl._native.live_handles())
    """
    child = run_python(code)
    assert (child.returncode, child.stdout, child.stderr) == (0, "lost\n0\n", "")
