"""Threads, forks, exit, and finding the library."""

import os
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import gpushim as gs
from arrays import assert_same, random


def in_threads(count, work):
    """Runs work(index) in new threads that start together, and gives the results."""
    barrier = threading.Barrier(count)

    def run(index):
        barrier.wait()
        return work(index)

    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(run, range(count)))


def test_a_new_threads_first_call_may_use_memory_from_another(dev):
    a = random((3, 5))
    buf, tex = dev.upload(a), dev.texture(a)
    calls = [buf.download, lambda: buf.copy().download(), lambda: tex.resample([1, 1]).download()]
    for got in in_threads(3, lambda index: calls[index]()):
        assert_same(got, a)
    in_threads(2, lambda index: (buf, tex)[index].close())


@pytest.mark.parametrize(("shape", "rounds"), [((3, 5, 7), 50), ((131, 201, 203), 2)], ids=str)
def test_threads_that_work_at_once_each_get_their_own_data_back(dev, shape, rounds):
    def work(index):
        a = random(shape, seed=index)
        for _ in range(rounds):
            assert_same(dev.upload(a).download(), a)
            assert_same(dev.texture(a).resample([1, 1, 1]).download(), a)

    in_threads(6, work)


def test_each_thread_gets_the_message_of_its_own_error(dev):
    def work(index):
        for _ in range(200):
            with pytest.raises(gs.NotFoundError, match=f"key-{index}-"):
                dev.get_property(f"key-{index}-")

    in_threads(4, work)


def test_closing_a_buffer_during_a_download_gives_the_data_or_an_error(dev):
    a = random(1 << 20)

    def race(buf):
        def work(index):
            try:
                return buf.close() if index == 0 else assert_same(buf.download(), a)
            except gs.ClosedError:
                assert buf.closed

        in_threads(3, work)

    for _ in range(20):
        race(dev.upload(a))


FORK = """
    import os

    def work(name):
        a = np.arange(5_000_000, dtype="float32").reshape(2000, 2500)
        got = gs.device(name).texture(a.T).resample([1, 1]).download()
        print(name, np.array_equal(got, a.T), flush=True)

    def in_child(call):
        if os.fork() == 0:
            try:
                call()
            except gs.Error as error:
                print(error.status, "spawn" in str(error))
            raise SystemExit
        assert os.wait()[1] == 0
"""


def test_the_cpu_device_works_in_a_child_forked_after_its_threads_started(run_python):
    script = """
    kept = gs.device("cpu").upload([1, 2])
    work("cpu")
    in_child(lambda: (work("cpu"), print(kept.download())))
    work("cpu")
    """
    done = run_python(FORK + script, GPUSHIM_THREADS="4")
    assert (done.stdout, done.stderr) == ("cpu True\ncpu True\n[1 2]\ncpu True\n", "")


@pytest.mark.gpu
def test_a_child_can_use_the_gpu_only_if_forked_before_cuda_started(run_python):
    script = """
    work("cpu")
    in_child(lambda: work("cuda"))
    kept = gs.device("cuda").upload([1, 2])
    in_child(lambda: work("cuda"))
    in_child(kept.download)
    registered = kept.device.register(np.ones(9))
    in_child(lambda: (kept.close(), registered.close(), work("cpu")))
    print(kept.download())
    """
    done = run_python(FORK + script)
    assert done.stderr == ""
    forked = ["GSH_FORKED True"] * 2
    assert done.stdout.splitlines() == ["cpu True", "cuda True", *forked, "cpu True", "[1 2]"]


def test_exit_with_live_objects_and_busy_threads_is_silent(run_python):
    done = run_python("""
    import threading

    dev, a = gs.device(), np.ones((100, 200, 300), "float32")
    cycle = [dev.upload(a)[::2], dev.empty(5, memory="pinned"), dev.texture(a)]
    cycle.append(cycle)
    busy = threading.Barrier(4)

    def work(a):
        dev.upload(a)
        busy.wait()
        while True:
            dev.texture(a).resample([1, 1, 1]).download()

    for part in (a, a.T, a[:1, :1]):
        threading.Thread(target=work, args=(part,), daemon=True).start()
    busy.wait()
    dev.upload(a).download()
    """)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


@pytest.mark.parametrize(
    ("library", "cause"),
    [("/nowhere/libgpushim.so.1", "GPUSHIM_LIBRARY names it"), ("libm.so.6", "not gpushim")],
)
def test_a_wrong_gpushim_library_is_named_and_not_passed_over(run_python, library, cause):
    error = run_python("", GPUSHIM_LIBRARY=library).stderr.splitlines()[-1]
    assert "LibraryError" in error and library in error and cause in error


@pytest.mark.parametrize("place", [".gpushim.mesonpy.libs", "system"])
def test_the_library_is_found_beside_the_package_or_on_the_loaders_path(tmp_path, place):
    maps = Path("/proc/self/maps").read_text().splitlines()
    loaded = next(line.split(maxsplit=5)[5] for line in maps if "libgpushim.so" in line)
    package = Path(gs.__file__).parent
    shutil.copytree(package, tmp_path / "gpushim", ignore=shutil.ignore_patterns("lib*"))
    (tmp_path / place).mkdir()
    library = shutil.copy(loaded, tmp_path / place / "libgpushim.so.1")
    env = {**os.environ, "GPUSHIM_LIBRARY": "", "LD_LIBRARY_PATH": str(tmp_path / "system")}
    script = "import gpushim; print(open('/proc/self/maps').read())"
    output = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=env)
    assert bytes(library) in output
