"""Memory shared with NumPy and PyOpenCL."""

import gc
import hashlib
import io
import pickle
import threading
import weakref

import numpy as np
import pytest

import ballast as bl


class Foreign:
    """Hides what kind of array it holds, so that only DLPack can reach it."""

    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


class Legacy:
    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = lambda stream=None: array.__dlpack__(), array.__dlpack_device__


@pytest.mark.parametrize("share", [np.asarray, np.from_dlpack, lambda a: np.asarray(memoryview(a))])
@pytest.mark.parametrize("dtype", [dtype.value for dtype in bl.DType if dtype != "bfloat16"])
def test_numpy_shares_our_memory_and_outlives_close(share, dtype):
    a = bl.zeros((3, 4), dtype)
    view = a[:, ::-1].T
    shared = share(view)
    assert (shared.dtype, shared.shape) == (dtype, (4, 3))
    assert shared.strides == (-shared.itemsize, 4 * shared.itemsize)
    shared[0, 1] = 1
    assert a[1, 3].item() == 1
    a.close()
    view.close()
    with bl.zeros((3, 4), dtype):
        assert shared.sum() == 1


@pytest.mark.parametrize("wrap", [lambda host: host, Legacy])
def test_we_share_numpys_memory_and_keep_it_alive(wrap):
    host = np.arange(12.0)
    alive = weakref.ref(host)
    a = bl.from_dlpack(wrap(host.reshape(3, 4)[:, ::-1].T))
    assert (a.shape, a.strides) == ((4, 3), (-1, 4))
    a[0, 0] = 99
    assert host[3] == 99
    row = a[0]
    del host, a
    assert row.tolist() == [99, 7, 11] and alive() is not None
    thread = threading.Thread(target=row.close)
    thread.start()
    thread.join()
    assert alive() is None


@pytest.mark.parametrize("host", [np.array(2.5), np.empty((0, 3)), np.broadcast_to(np.arange(2.0), (3, 2))])
def test_odd_shapes_go_both_ways(host):
    np.testing.assert_array_equal(np.from_dlpack(bl.from_dlpack(host)), host, strict=True)
    np.testing.assert_array_equal(np.asarray(bl.from_dlpack(host)), host, strict=True)


def test_read_only_memory_stays_so():
    a = bl.from_dlpack(np.frombuffer(bytes(16)))
    assert a.is_read_only and not np.from_dlpack(a).flags.writeable and not np.asarray(a).flags.writeable
    with pytest.raises(ValueError, match="read-only"):
        a[0] = 1
    with pytest.raises(BufferError):
        a.__dlpack__()


def test_two_loans_of_one_buffer_are_seen_to_overlap():
    host = np.arange(100_000.0)
    bl.from_dlpack(host[1:])[...] = bl.from_dlpack(host[:-1])
    np.testing.assert_array_equal(host[1:], np.arange(99_999.0))


@pytest.mark.parametrize("host", [np.ones(2, "int16"), np.frombuffer(bytearray(17), offset=1), np.ones(2, ">f4")])
def test_what_cannot_be_shared_is_refused_and_given_back(host):
    view = host[...]
    alive = weakref.ref(view)
    with pytest.raises(BufferError):
        bl.from_dlpack(view)
    del view
    gc.collect()
    assert alive() is None


def test_copies_on_request(device):
    host = np.ones(2, "float32")
    copies = bl.from_dlpack(host, device=device, copy=True), bl.asarray(Foreign(host), device=device)
    host[0] = 5
    for a in copies:
        np.from_dlpack(a, device="cpu", copy=True)[1] = 5
        assert (a.device, a.tolist(), np.asarray(a).tolist()) == (device, [1, 1], [1, 1])


def test_an_unused_capsule_frees_its_array():
    before = bl._native.live_handles()
    capsules = bl.ones(2).__dlpack__(), bl.ones(2).__dlpack__(max_version=(1, 1))
    assert bl._native.live_handles() == before + 2
    del capsules
    assert bl._native.live_handles() == before


def test_bare_bytes_go_through_a_memoryview():
    a = bl.arange(6, dtype="uint8").reshape(2, 3)
    with pytest.raises(BufferError, match="memoryview"):
        hashlib.sha1(a)
    assert hashlib.sha1(memoryview(a)).digest() == hashlib.sha1(bytes(range(6))).digest()
    assert io.BytesIO(b"abc").readinto(memoryview(a[1])) == 3 and bytes(a[1]) == b"abc"
    with pytest.raises(BufferError, match="contiguous"):
        hashlib.sha1(memoryview(a.T))


def test_device_memory_is_never_taken_for_the_hosts(opencl):
    a = bl.asarray([1, 2, 3], "float32", opencl)
    with pytest.raises(BufferError):
        memoryview(a)
    with pytest.raises(ValueError, match="copy"):
        np.asarray(a, copy=False)
    with pytest.raises(bl.DeviceMismatchError):
        bl.from_dlpack(np.ones(2), device=opencl)
    assert not hasattr(a, "__cuda_array_interface__")
    bl.from_dlpack(Foreign(a[:0:-1]))[0] = 9
    assert a.tolist() == [1, 2, 9]


@pytest.fixture
def cl(opencl):
    return pytest.importorskip("pyopencl")


@pytest.fixture
def queue(cl, opencl):
    return cl.CommandQueue(cl.Context(cl.Context.from_int_ptr(opencl.native_context).devices))


def upload(cl, queue, values):
    return cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.float32(values))


def test_pyopencl_allocates_ballast_solves_and_pyopencl_reads(cl, queue):
    buffer = upload(cl, queue, [7, 1, 2, 3, 0, -1, -2, 0, 0, 1, -1, -1, 0.5, 7])
    device = bl.Device.borrow_opencl(queue)
    a = bl.borrow(buffer, (3, 3), "float32", device, strides=(1, 3), offset=1)
    b = bl.trsm(a, bl.borrow(buffer, (3, 1), "float32", device, offset=10), uplo="lower")
    result = np.empty(5, "float32")
    cl.enqueue_copy(queue, result, buffer, src_offset=36)
    assert result.tolist() == [1, -1, -1, 1.5, 7]
    assert pickle.loads(pickle.dumps(b)).tolist() == b.tolist()


def test_pyopencl_reads_our_memory_on_its_own_queue(cl, opencl):
    a = bl.full(1 << 20, 3, "float32", opencl)[2:]
    queue = cl.CommandQueue(cl.Context.from_int_ptr(opencl.native_context))
    a.hand_over(opencl.borrow_stream(queue))
    result = np.empty(a.size, "float32")
    cl.enqueue_copy(queue, result, cl.Buffer.from_int_ptr(a.native_memory), src_offset=4 * a.offset)
    assert (result == 3).all()
    assert cl.CommandQueue.from_int_ptr(opencl.default_stream.native).context == queue.context


def test_what_can_be_checked_of_a_loan_is(cl, queue, opencl):
    buffer, device = upload(cl, queue, [1, 2]), bl.Device.borrow_opencl(queue)
    with pytest.raises(bl.Error, match="bytes"):
        bl.borrow(buffer, 3, "float32", device)
    with pytest.raises(bl.OutOfRangeError):
        bl.borrow(buffer, 2, "float32", device, strides=[-1])
    with pytest.raises(bl.Error, match="context"):
        bl.borrow(buffer, 2, "float32", opencl)
    unordered = cl.CommandQueue(queue.context, properties=cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE)
    with pytest.raises(bl.Error, match="order"):
        bl.Device.borrow_opencl(unordered)


def test_an_owner_lives_until_queued_work_is_over(cl, queue):
    device, owner = bl.Device.borrow_opencl(queue), threading.Event()
    alive = weakref.ref(owner)
    a = bl.borrow(upload(cl, queue, [1, 2]), 2, "float32", device, owner=owner)
    gate = cl.UserEvent(queue.context)
    cl.enqueue_barrier(queue, wait_for=[gate])
    try:
        b = a.copy()
        del a, owner
        assert alive() is not None and not device.default_stream.record().query()
    finally:
        gate.set_status(cl.command_execution_status.COMPLETE)
    device.synchronize()
    assert alive() is None and b.tolist() == [1, 2]


@pytest.mark.parametrize(
    "wait", [bl.Array.numpy, bl.Array.synchronize, repr, bl.Array.sum, lambda a: a.device.synchronize()]
)
def test_a_wait_lets_other_threads_run(cl, queue, wait):
    """Only another Python thread can open the gate, so a wait that held the GIL would never end."""
    a = bl.asarray([1, 2], "float32", bl.Device.borrow_opencl(queue))
    gate = cl.UserEvent(queue.context)
    cl.enqueue_barrier(queue, wait_for=[gate])
    a[0] = 3
    threading.Timer(0.05, gate.set_status, [cl.command_execution_status.COMPLETE]).start()
    wait(a)
    assert gate.command_execution_status == cl.command_execution_status.COMPLETE
