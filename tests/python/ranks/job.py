"""One job under mpirun, whose ranks wait for tests to run. As a program, this is one rank."""

import gc
import importlib
import os
import socket
import subprocess
import sys
import tempfile
import time
import traceback
from multiprocessing.connection import Connection, wait

import gpushim as gs
from native import OPEN_MPI, program

RANKS = 8
HANG_SECONDS = 90


class Job:
    """Ranks that have no test to run sleep on a socket, where MPI would have them spin."""

    def __init__(self):
        env = {**os.environ, **{name: str(value) for name, value in OPEN_MPI.items()}}
        env["PYTHONPATH"] = os.pathsep.join(sys.path)
        launcher = [program("mpirun"), "--oversubscribe", "-n", str(RANKS)]
        with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as door:
            door.bind(f"{folder}/door")
            door.listen(RANKS)
            door.settimeout(HANG_SECONDS)
            command = [*launcher, sys.executable, __file__, door.getsockname()]
            self.process = subprocess.Popen(command, env=env, stdin=subprocess.DEVNULL)
            try:
                lines = [Connection(door.accept()[0].detach()) for _ in range(RANKS)]
            except BaseException:
                self.process.terminate()
                raise
        self.lines = sorted(lines, key=Connection.recv)

    def run(self, function, size, arguments):
        """Calls `function(comm, **arguments)` on `size` ranks, and gives what went wrong."""
        waiting, problems = dict(zip(self.lines, range(size), strict=False)), []
        for line in waiting:
            line.send((function.__module__, function.__name__, size, arguments))
        deadline = time.monotonic() + HANG_SECONDS
        while waiting and (ready := wait(waiting, deadline - time.monotonic())):
            for line in ready:
                rank = waiting.pop(line)
                try:
                    problem = line.recv()
                except EOFError:
                    problem = "it has died"
                if problem:
                    problems.append(f"On rank {rank}: {problem}")
                    deadline = min(deadline, time.monotonic() + 2)
        return problems + [f"Rank {rank} hangs." for rank in waiting.values()]

    def finish(self):
        for line in self.lines:
            line.close()
        try:
            return self.process.wait(HANG_SECONDS)
        finally:
            self.abort()

    def abort(self):
        self.process.terminate()
        self.process.wait()


def alive():
    gs.device().synchronize()
    return gs.count_handles(), gs.device().memory_stats().live_count


def run_test(world, module, name, size, arguments):
    test = getattr(importlib.import_module(module), name)
    gc.freeze()  # so that a collection takes no time over the modules
    before = alive()
    comm = world.Create_group(world.group.Incl(range(size)))
    test(comm=comm, **arguments)
    comm.Free()
    gc.collect()
    assert alive() == before, f"the test left something alive\n{gs.device().memory_report()}"


def serve(address):
    from mpi4py import MPI

    door = socket.socket(socket.AF_UNIX)
    door.connect(address)
    line = Connection(door.detach())
    line.send(MPI.COMM_WORLD.rank)
    while True:
        try:
            order = line.recv()
        except EOFError:
            return
        try:
            run_test(MPI.COMM_WORLD, *order)
        except BaseException:
            line.send(traceback.format_exc())
        else:
            line.send(None)


if __name__ == "__main__":
    serve(sys.argv[1])
