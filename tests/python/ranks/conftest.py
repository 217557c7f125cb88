"""A test that takes `comm` runs on that many ranks, and gets their communicator in its place."""

import inspect

import pytest
from job import Job

running = []


@pytest.fixture(scope="session", autouse=True)
def the_job_ends_cleanly():
    yield
    assert not running or running.pop().finish() == 0


@pytest.fixture
def comm():
    """For a test that names no number of ranks. There is then one with two neighbours."""
    return 3


def pytest_pyfunc_call(pyfuncitem):
    names = inspect.signature(pyfuncitem.obj).parameters
    if "comm" not in names:
        return None
    arguments = {name: pyfuncitem.funcargs[name] for name in names}
    size = arguments.pop("comm")
    if size > 4 and pyfuncitem.funcargs["dev"].kind != "cpu":
        pytest.skip("so many ranks would take turns on one GPU")
    if not running:
        running.append(Job())
    job = running.pop()
    problems = ["interrupted"]
    try:
        problems = job.run(pyfuncitem.obj, size, arguments)
    finally:
        # After a failure, some ranks may be waiting for ever.
        job.abort() if problems else running.append(job)
    if problems:
        pytest.fail("\n".join(problems), pytrace=False)
    return True
