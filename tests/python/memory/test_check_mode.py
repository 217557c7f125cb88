"""GPUSHIM_CHECK=1, which is read once, so each test is a process."""

import pytest

# Pinned memory can be overrun from the host, on any device.
OVERRUN = """
        import ctypes
        dev = gs.device()
        def overrun(at):
            buf = dev.zeros(100, "uint8", "pinned", label="rho")
            dev.synchronize()
            ctypes.memset(buf.ptr + at, 0, 1)
            return buf
"""
SITE = "<string>:5"


@pytest.fixture
def checked(run_python):
    def run(code):
        result = run_python(code, GPUSHIM_CHECK="1")
        assert result.returncode == 0, result.stderr
        return result

    return run


def test_new_memory_is_poisoned_and_keeps_its_alignment(checked):
    result = checked(
        """
        dev = gs.device()
        for memory in "pooled", "plain", "pinned":
            aligned = dev.empty(1, "float32", memory, alignment=1056)
            print(aligned.item(), dev.empty(1, "int16", memory).item(), aligned.ptr % 1056)
        """
    )
    assert (result.stdout, result.stderr) == ("nan -1 0\n" * 3, "")


def test_a_wait_reports_a_write_just_outside_once_with_label_and_site(checked):
    result = checked(
        OVERRUN
        + f"""
        for at in -1, 0, 99, 100:
            for on in "device", "stream", "download":
                with overrun(at) as buf:
                    owner = {{"device": dev, "stream": dev.default_stream}}.get(on)
                    wait = owner.synchronize if owner else buf.download
                    try:
                        wait()
                    except gs.OverrunError as error:
                        print(at, "rho" in str(error), {SITE!r} in str(error))
                    wait()
        """
    )
    assert (result.stdout, result.stderr) == ("-1 True True\n" * 3 + "100 True True\n" * 3, "")


def test_an_overrun_that_no_wait_saw_is_printed_at_release(checked):
    report = checked(OVERRUN + "        overrun(100).close()").stderr
    assert "rho" in report and SITE in report
