import re
import runpy
from pathlib import Path

import pytest

HERE = Path(__file__).parent
EXAMPLE = HERE.parent / "examples" / "conjugate_gradients.py"
GUIDES = [HERE.parents[2] / "README.md", HERE.parents[2] / "docs" / "python.md"]


def test_conjugate_gradients_converges(device, monkeypatch, capsys):
    monkeypatch.setenv("BALLAST_DEVICE", device.name)
    runpy.run_path(str(EXAMPLE), run_name="__main__")
    printed = capsys.readouterr().out
    assert device.name in printed and float(printed.split()[-1]) < 1e-5


def test_an_iteration_of_conjugate_gradients_never_waits(opencl, run_python):
    """The queue is blocked while the steps are issued, so a wait would never end."""
    pytest.importorskip("pyopencl")
    code = """
        import runpy, sys, numpy as np, pyopencl as cl, ballast as bl
        queue = cl.CommandQueue.from_int_ptr(bl.device().default_stream.native)
        a = bl.asarray(np.diag(np.arange(500) % 2 + 1), "float32")
        solver = runpy.run_path(sys.argv[1])["ConjugateGradients"](a, bl.ones(500, "float32"))
        gate = cl.UserEvent(queue.context)
        cl.enqueue_barrier(queue, wait_for=[gate])
        for _ in range(3):
            solver.step()
        print(bl.device().default_stream.record().query())
        gate.set_status(cl.command_execution_status.COMPLETE)
        print(np.allclose(solver.x, [1, 0.5] * 250))
    """
    assert run_python(code, str(EXAMPLE), BALLAST_DEVICE=opencl.name).stdout == "False\nTrue\n"


def test_the_code_of_the_guide_runs(opencl):
    pytest.importorskip("pyopencl")
    pytest.importorskip("distributed")
    blocks = re.findall(r"(?s)```python\n(.*?)```", "".join(guide.read_text(encoding="utf-8") for guide in GUIDES))
    assert len(blocks) > 3
    exec("\n".join(blocks), {"__name__": "__main__"})
