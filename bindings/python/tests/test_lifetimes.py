"""Closing, collecting, threads, streams, forks and exits."""

import gc
import random
import resource
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import ballast as bl


def test_use_after_close_raises_and_closing_twice_is_harmless(device):
    with bl.device(device.name) as own, own.stream() as stream, stream.record() as event:
        with bl.empty(3, "float32", own) as a:
            view = a[1:]
        assert a.closed and not view.closed and view.size == 2
    uses = [lambda: a.size, lambda: a + 1, lambda: a[0], lambda: np.asarray(a), lambda: bl.scal(view, stream=stream)]
    for use in (*uses, own.synchronize, event.query):
        with pytest.raises(bl.ClosedError, match="closed"):
            use()
    for each in (a, own, stream, event):
        each.close()
        assert repr(each)


def test_a_device_describes_itself(device):
    assert device in bl.devices() and device == bl.Device(device.name) and len({device, bl.device(device.name)}) == 1
    assert device.name.startswith(device.backend) and device.model and device.software
    assert 0 < device.max_allocation_bytes <= device.memory_bytes


def test_work_runs_on_its_stream_and_events_order_streams(device):
    first, second = device.stream(), device.stream()
    a = bl.ones((1024, 1024), "float32", stream=first)
    square = bl.matmul(a, a, stream=first)
    event = first.record()
    second.wait(event)
    assert (square.numpy(stream=second) == 1024).all()
    event.synchronize()
    first.synchronize()
    assert event.query() and first.device == device


def test_a_new_thread_needs_no_binding(device):
    with ThreadPoolExecutor(1) as one, ThreadPoolExecutor(1) as another:
        a = one.submit(bl.asarray, [1, 2], "float32", device).result()
        assert another.submit(a.tolist).result() == [1, 2]


def test_children_outlive_their_device_on_many_threads(device):
    def work(seed):
        own = bl.device(device.name)
        stream = own.stream()
        a = bl.ones((8, 8), "float32", stream=stream)
        square = bl.matmul(a, a, stream=stream)
        objects = [own, stream, a, stream.record()]
        random.Random(seed).shuffle(objects)
        objects.pop().close()
        objects.append(objects)
        del own, stream, a, objects
        gc.collect(0)
        return square.tolist()

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(work, range(64))) == [[[8] * 8] * 8] * 64


def test_closing_during_a_call_is_safe():
    with ThreadPoolExecutor(1) as pool:
        for _ in range(50):
            a = bl.ones((200, 200))
            product = pool.submit(bl.matmul, a, a)
            bl.device().synchronize()
            a.close()
            assert isinstance(product.exception(), bl.ClosedError) or product.result().min() == 200


def test_values_do_not_depend_on_the_data_they_came_from(device):
    a = bl.asarray([float(n) for n in range(100)], "float32", device)
    for _ in range(1000):
        gc.collect(0)
        assert a.tolist() == list(range(100))


def test_dropped_arrays_stay_within_bounded_memory(device):
    size = min(256 << 20, device.max_allocation_bytes)
    before = device.memory_statistics()
    for _ in range(200):
        a = bl.empty(size, "uint8", device)
        assert device.memory_statistics().bytes_in_use - before.bytes_in_use <= 2 * size
    alive = weakref.ref(a)
    del a
    assert alive() is None and device.memory_statistics().bytes_cached <= before.cache_limit_bytes
    device.trim()
    assert device.memory_statistics().bytes_cached == 0
    device.set_cache_limit(0)
    bl.empty(1000, "uint8", device).close()
    assert device.memory_statistics().bytes_cached == 0
    device.set_cache_limit(before.cache_limit_bytes)


def test_a_cold_start_on_many_threads(device, run_python):
    code = """
        import threading, ballast as bl
        gate, results = threading.Barrier(8), []
        def work():
            gate.wait()
            stream = bl.device().stream()
            a = bl.ones((8, 8), "float32", stream=stream)
            results.append(bl.matmul(a, a, stream=stream).tolist())
        threads = [threading.Thread(target=work) for _ in range(8)]
        [thread.start() for thread in threads], [thread.join() for thread in threads]
        print(results == [[[8] * 8] * 8] * 8)
    """
    assert run_python(code, BALLAST_DEVICE=device.name).stdout == "True\n"


def test_exit_with_work_queued_and_objects_open_is_silent(device, run_python):
    code = """
        import threading, numpy as np, ballast as bl
        started = threading.Barrier(3)
        def forever():
            started.wait()
            while True:
                bl.from_dlpack(np.ones(8)).sum()
        stream = bl.device().stream()
        a = bl.ones((1024, 1024), "float32")
        shared, exported, capsule = bl.from_dlpack(np.ones(3)), np.asarray(bl.ones(3, device="cpu")), a.__dlpack__()
        for _ in range(2):
            threading.Thread(target=forever, daemon=True).start()
        started.wait()
        cycle = [bl.matmul(a, a, stream=stream) for _ in range(2)]
        cycle += [cycle, stream.record()]
    """
    child = run_python(code, BALLAST_DEVICE=device.name)
    assert (child.returncode, child.stdout, child.stderr) == (0, "", "")


def test_in_a_forked_child_the_cpu_works_and_other_devices_raise(device, run_python):
    code = """
        import os, sys, ballast as bl
        big, a = bl.ones((600, 600), device="cpu"), bl.ones(3, "float32")
        assert (big @ big).sum() == 600**3
        if os.fork() == 0:
            print((big @ big).sum() == 600**3)
            try:
                print(a.tolist())
            except bl.Error as error:
                print("refused" if "fork" in str(error) else error)
            sys.exit()
        print(os.wait()[1], a.tolist())
    """
    in_child = "[1.0, 1.0, 1.0]" if device.backend == "cpu" else "refused"
    assert run_python(code, BALLAST_DEVICE=device.name).stdout == f"True\n{in_child}\n0 [1.0, 1.0, 1.0]\n"


def test_the_cpu_opens_no_other_back_end(run_python):
    child = run_python("import ballast as bl; bl.ones(3).sum(); print(open('/proc/self/maps').read())")
    assert "libballast" in child.stdout and "libOpenCL" not in child.stdout and "libcuda" not in child.stdout


def mixed_calls(device, rounds):
    """Twenty calls a round, refused ones among them."""
    host = np.ones((4, 4), "float32")
    for number in range(rounds):
        a = bl.asarray(host, device=device)
        with device.stream() as stream:
            b = bl.matmul(a, a.T, stream=stream)
            stream.record().synchronize()
        b[0, 0] = number % 100
        b += a
        assert b[0, 0].item() == number % 100 + 1
        assert bl.reduce(a, map=lambda x: x * x, combine="a, b => a + b") == 16
        assert np.asarray(bl.from_dlpack(host)[::-1]).shape == np.from_dlpack(a.to_device("cpu")).shape
        for refused in (lambda a: a[0, 9], lambda a: bl.dot(a[0], None)):
            with pytest.raises(bl.Error):
                refused(a)


def resident_bytes():
    gc.collect()
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()


@pytest.mark.parametrize("rounds", [500, pytest.param(50_000, marks=pytest.mark.long)])
def test_a_soak_leaves_no_handles_and_flat_memory(device, rounds):
    mixed_calls(device, 200)
    resident, handles, in_use = resident_bytes(), bl._native.live_handles(), device.memory_statistics().bytes_in_use
    mixed_calls(device, rounds)
    assert resident_bytes() - resident < 2 << 20
    assert (bl._native.live_handles(), device.memory_statistics().bytes_in_use) == (handles, in_use)
