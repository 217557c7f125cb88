"""A child can use the CPU device, whatever its parent's other threads were doing at the fork."""

import pytest

FORK_DURING = """
    import os, signal, threading, time

    def fork_during(busy, works, forks):
        started = threading.Event()

        def repeat():
            while True:
                started.set()
                busy()

        threading.Thread(target=repeat, daemon=True).start()
        started.wait()
        for number in range(forks):
            time.sleep(number % 7 * 3e-4)
            if os.fork() == 0:
                signal.alarm(20)
                os._exit(0 if works() else 2)
            if status := os.waitstatus_to_exitcode(os.wait()[1]):
                raise SystemExit(f"child {number} ended with {status}")
"""


@pytest.fixture
def run_forking(run_python):
    def run(script):
        done = run_python(FORK_DURING + script, GPUSHIM_DEVICE="cpu", GPUSHIM_THREADS="2")
        assert (done.returncode, done.stderr) == (0, "")

    return run


@pytest.mark.parametrize(
    ("method", "preconditioner", "busy"),
    [
        ("cg", "jacobi", "solver.solve(-b)"),
        ("gmres", "amg", "solver.solve(-b)"),
        ("bicgstab", "ainv", "solver.update(A.data)"),
    ],
)
def test_a_solver_that_was_in_use_gives_the_same_bits(run_forking, method, preconditioner, busy):
    run_forking(f"""
    import scipy.sparse as sp

    A = sp.diags([-1, 2.5, -1], [-1, 0, 1], (30_000, 30_000), "csr")
    b = np.sin(np.arange(30_000))
    solver = gs.sparse.Solver(A, "{method}", "{preconditioner}")
    x = solver.solve(b).x
    fork_during(lambda: {busy}, lambda: np.array_equal(solver.solve(b).x, x), 20)
    """)


def test_modules_load_though_another_thread_was_loading_one(run_forking):
    run_forking("""
    dev = gs.device()

    def load():
        with dev.compile("__global__ void put(int *x) { __syncthreads(); *x = 7; }") as module:
            x = dev.zeros(1, "int32")
            module.kernel("put")(x, grid=2, block=2)
            return x.item() == 7

    load()
    fork_during(load, load, 100)
    """)


def test_a_property_is_found_though_another_thread_was_finding_it(run_forking):
    run_forking("""
    import ctypes
    from gpushim.scuda import Scuda

    def load_slowly(*arguments):
        time.sleep(60 * (threading.current_thread() is not threading.main_thread()))
        return "loaded"

    scu, ctypes.CDLL = Scuda(), load_slowly
    fork_during(lambda: scu.cudart, lambda: scu.cudart == "loaded", 3)
    """)
