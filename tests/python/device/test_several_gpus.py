"""What one real GPU cannot show, on the two simulated ones."""

import ctypes
import mmap
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

import gpushim as gs
import simulated
from foreign import ImitatedLibrary, copy_unseen
from operations import NEW, OLD, SHAPE, SOURCE, N, values_of
from peers import ViaDLPack

if not simulated.IS_SIMULATED:
    pytest.skip("needs the simulated GPUs", allow_module_level=True)

HERE = str(Path(__file__).parents[1])
GPUS = FIRST, SECOND = gs.device("cuda:0"), gs.device("cuda:1")


@pytest.fixture(autouse=True)
def both_are_idle(nothing_is_left_alive):
    yield
    SECOND.synchronize()


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({"LOCAL_RANK": "1"}, 1),
        ({"FLUX_TASK_LOCAL_ID": "1"}, 1),
        ({"PMI_LOCAL_RANK": "3"}, 1),
        ({"LOCAL_RANK": "1", "SLURM_LOCALID": "0"}, 1),
        ({"FLUX_TASK_LOCAL_ID": "0", "SLURM_LOCALID": "1"}, 0),
        ({"OMPI_COMM_WORLD_LOCAL_RANK": "1", "LOCAL_RANK": "0", "FLUX_TASK_LOCAL_ID": "0"}, 1),
        ({"OMPI_COMM_WORLD_LOCAL_RANK": "0", "LOCAL_RANK": "1", "TORCHELASTIC_RUN_ID": "a"}, 1),
        ({"LOCAL_RANK": "-1", "SLURM_LOCALID": "1"}, 1),
    ],
)
def test_the_innermost_launcher_picks_the_gpu(monkeypatch, variables, expected):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert gs.device("cuda") is GPUS[expected]


def test_a_gpu_that_another_process_holds_is_passed_over_for_good(run_python):
    done = run_python(
        """
        import simulated
        gs.devices()
        for taken in (1, 0), (0, 0), (0, 1), (1, 1):
            for gpu in 0, 1:
                simulated.set_taken(gpu, taken[gpu])
            try:
                print(gs.device().id)
            except gs.DeviceError as error:
                print(error)
        """,
        GPUSHIM_DEVICE="",
        PYTHONPATH=HERE,
    )
    *chosen, refusal = done.stdout.splitlines()
    assert chosen == ["cuda:1", "cuda:1", "cuda:0"], done.stderr
    assert "another has it" in refusal


def test_a_tensor_that_is_not_on_the_current_device_is_read_after_its_stream(monkeypatch):
    library = ImitatedLibrary(SECOND, "torch", monkeypatch, gives_capsules=False)
    (tensor, address), new, side = library.array(OLD), SECOND.upload(NEW), SECOND.stream(True)
    SECOND.synchronize()
    copy_unseen(SECOND, side.ptr, address, new.ptr, new.nbytes)
    with library.using(side):
        wrapped = gs.wrap(tensor)
    assert (wrapped.device, values_of(wrapped)) == (SECOND, NEW.tolist())


@contextmanager
def locked(gpu, host, on_device=None):
    addresses = host.ctypes.data, (host if on_device is None else on_device).ctypes.data
    simulated.lock(gpu, *addresses, host.nbytes)
    try:
        yield
    finally:
        for each in GPUS:
            each.synchronize()
        simulated.unlock(*addresses)


class Locked:
    def __init__(self, host):
        self.host = host
        self.__cuda_array_interface__ = {**host.__array_interface__, "stream": None}


def as_capsule(kind):
    """Gives NumPy's tensor another device type, which follows its address."""

    def make(host):
        capsule = host.__dlpack__()
        get = ctypes.pythonapi["PyCapsule_GetPointer"]
        get.restype, get.argtypes = ctypes.c_void_p, (ctypes.py_object, ctypes.c_char_p)
        ctypes.c_int32.from_address(get(capsule, b"dltensor") + 8).value = kind
        return capsule

    return make


OFFERS = {"interface": Locked, "pinned": as_capsule(3), "managed": as_capsule(13)}


@pytest.mark.parametrize("offer", OFFERS)
@pytest.mark.parametrize(
    ("maker", "default", "named", "expected"),
    [(0, 0, None, 0), (0, 1, None, 1), (1, 0, None, 1), (0, 0, 1, 1), (1, 1, 0, 0)],
)
def test_memory_that_any_gpu_can_use_lands_where_the_user_works(
    monkeypatch, offer, maker, default, named, expected
):
    monkeypatch.setenv("GPUSHIM_DEVICE", f"cuda:{default}")
    host, stream = NEW.copy(), None if named is None else GPUS[named].default_stream
    with locked(maker, host), gs.wrap(OFFERS[offer](host), stream=stream) as wrapped:
        assert (wrapped.device, values_of(wrapped)) == (GPUS[expected], NEW.tolist())


def test_such_an_operand_follows_the_kernel_and_the_other_operands():
    host, y = NEW.copy(), SECOND.zeros(N, np.float32)
    with locked(0, host):
        SECOND.compile(SOURCE).kernel("assign")(y, Locked(host), **SHAPE)
        assert gs.dot(Locked(host), y).item() == pytest.approx(NEW @ NEW)
        assert gs.max(Locked(host), device=SECOND).device is SECOND


def test_another_gpus_own_memory_is_still_refused():
    x, y = FIRST.upload(NEW), SECOND.zeros(N, np.float32)
    for foreign in ViaDLPack(x), Locked(NEW):
        with pytest.raises(gs.Error):
            gs.dot(foreign, y)


@pytest.mark.parametrize("way", ["register", "host's address", "device's address"])
def test_memory_that_another_library_locked_is_used_by_its_device_address(way):
    with os.fdopen(os.memfd_create("twice"), "r+b") as file:
        file.truncate(NEW.nbytes)
        host, on_device = (np.frombuffer(mmap.mmap(file.fileno(), 0), np.float32) for _ in "12")
    host[...] = OLD
    with locked(0, host, on_device):
        offered = (on_device if way == "device's address" else host)[4:]
        buf = FIRST.register(offered) if way == "register" else gs.wrap(Locked(offered))
        assert (buf.ptr, values_of(buf)) == (on_device[4:].ctypes.data, OLD[4:].tolist())
        buf.fill(7)
        del buf
        assert host.tolist() == [*OLD[:4], *[7] * (N - 4)]


def test_the_pool_is_opened_to_peers_once_an_address_goes_out(run_python):
    done = run_python(
        """
        import simulated
        buf = gs.device("cuda:1").zeros(3)
        print(simulated.is_pool_shared(1), end=" ")
        buf.__dlpack__()
        print(simulated.is_pool_shared(1), simulated.is_pool_shared(0))
        """,
        PYTHONPATH=HERE,
    )
    assert done.stdout == "0 1 0\n", done.stderr


def test_one_graph_runs_from_several_threads():
    graph, x = FIRST.graph(), FIRST.zeros(N)
    graph.fill(x, 7)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: [graph() for _ in range(300)], range(4)))
    assert values_of(x) == [7] * N


def test_a_gpu_without_pools_frees_memory_after_its_work_and_waits_for_none(run_python):
    done = run_python(
        """
        dev = gs.device()
        side, x, y = dev.stream(True), dev.upload([1.0, 2.0]), dev.zeros(2, memory="pinned")
        host = np.asarray(y)
        y.copy_from(x, stream=side)
        x.close()
        print(dev.get_property("memory_pools"), host.tolist(), y.download().tolist())
        """,
        SIMULATED_WITHOUT_POOLS="1",
    )
    assert done.stdout == "False [0.0, 0.0] [1.0, 2.0]\n", done.stderr
