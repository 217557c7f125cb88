"""The disk cache of compiled kernels: what it keeps, and that it never gives stale code."""

import os
import stat
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import gpushim as gs

KERNEL = '\nextern "C" __global__ void put(int *out) { *out = VALUE; }\n'
INCLUDING = '#include "value.h"' + KERNEL


def define(value):
    return f"#define VALUE {value}\n"


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("GPUSHIM_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def build(dev, cache):
    """Gives what the kernel writes, and whether it had to be compiled."""

    def build(source=None, **details):
        source = source or define(1) + KERNEL
        with dev.compile(source, **details) as module, dev.zeros(1, "int32") as out:
            with module.kernel("put") as put:
                put(out, threads=1)
            return int(out.download()[0]), "compiled" if module.compilations else "cached"

    return build


def test_a_second_compilation_is_a_hit_with_the_same_types_variables_and_log(dev, cache):
    source = "#warning mind the gap\n__device__ short table[2][3];\n" + define(1) + KERNEL
    with dev.compile(source) as cold, dev.compile(source) as warm:
        assert (cold.compilations, warm.compilations) == (1, 0)
        assert "mind the gap" in cold.log
        assert warm.log == cold.log
        with warm.variable("table") as table:
            assert (table.shape, table.dtype) == ((2, 3), "int16")
        with warm.kernel("put") as put, dev.zeros(1, "f4") as wrong, pytest.raises(TypeError):
            put(wrong, threads=1)


def test_the_source_options_and_headers_in_memory_each_count(build):
    for outcome in "compiled", "cached":
        for value in 1, 2:
            assert build(define(value) + KERNEL) == (value, outcome)
            assert build(KERNEL, options=[f"-DVALUE={value}"]) == (value, outcome)
            assert build(INCLUDING, headers={"value.h": define(value)}) == (value, outcome)


def test_the_compiler_counts(cache, tmp_path, monkeypatch):
    def compilations():
        with gs.device("cpu").compile("") as module:
            return module.compilations

    compiler = write(tmp_path / "my-c++", '#!/bin/sh\nexec c++ "$@"\n')
    compiler.chmod(0o700)
    monkeypatch.setenv("GPUSHIM_CXX", str(compiler))
    assert (compilations(), compilations()) == (1, 0)
    write(compiler, '#!/bin/sh\n# A later release.\nexec c++ "$@"\n')
    assert compilations() == 1


def test_the_instances_and_the_file_name_count(dev, cache):
    source = "template <class T> __global__ void zero(T *out) { *out = 0; }"
    variants = [{"instances": ["zero<int>"]}, {"instances": ["zero<float>"]}]
    variants.append({"instances": ["zero<int>"], "file_name": "other.cu"})
    for expected in 1, 0:
        for details in variants:
            with dev.compile(source, **details) as module:
                assert module.compilations == expected


ROUTES = {
    "include_dirs": lambda at: (INCLUDING, {"include_dirs": [at]}),
    "-Ifolder": lambda at: ("#include <value.h>" + KERNEL, {"options": [f"-I{at}"]}),
    "-I folder": lambda at: (INCLUDING, {"options": ["-I", str(at)]}),
    "-include": lambda at: (KERNEL, {"options": ["-include", f"{at}/value.h"]}),
    "absolute": lambda at: (f'#include "{at}/value.h"' + KERNEL, {}),
    "relative folder": lambda at: (INCLUDING, {"include_dirs": [at.name]}),
    "nested": lambda at: ("#include <deep/outer.h>" + KERNEL, {"include_dirs": [at]}),
    "from memory": lambda at: (
        '#include "first.h"' + KERNEL,
        {"headers": {"first.h": "#include <value.h>"}, "include_dirs": [at]},
    ),
    "disguised": lambda at: (
        'static_assert(1\'0, R"(" /*)");\n # /* */ inc\\\nlude /* */ "value.h"' + KERNEL,
        {"include_dirs": [at]},
    ),
}


@pytest.mark.parametrize("route", ROUTES)
def test_an_included_file_counts_by_its_content(build, tmp_path, monkeypatch, route):
    monkeypatch.chdir(tmp_path)
    header = write(tmp_path / "my headers" / "value.h", define(1))
    write(header.parent / "deep" / "outer.h", '#pragma once\n#include "../value.h"\n')
    source, details = ROUTES[route](header.parent)
    assert build(source, **details) == (1, "compiled")
    before = header.stat()
    header.write_text(define(2))
    os.utime(header, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert build(source, **details) == (2, "compiled")
    header.write_text(define(1))
    assert build(source, **details) == (1, "cached")


def test_a_header_that_appears_earlier_on_the_search_path_is_used(build, tmp_path):
    folders = [tmp_path / "first", tmp_path / "second"]
    write(folders[1] / "value.h", define(2))
    assert build(INCLUDING, include_dirs=folders) == (2, "compiled")
    write(folders[0] / "value.h", define(1))
    assert build(INCLUDING, include_dirs=folders) == (1, "compiled")


def test_a_header_that_is_only_asked_about_counts(build, tmp_path):
    source = f"#if __has_include(<extra.h>)\n{define(2)}#else\n{define(1)}#endif" + KERNEL
    assert build(source, include_dirs=[tmp_path]) == (1, "compiled")
    write(tmp_path / "extra.h", "")
    assert build(source, include_dirs=[tmp_path]) == (2, "compiled")


def test_a_header_that_a_macro_names_is_never_stale(build, cache, tmp_path):
    source = "#define NAME <value.h>\n#include NAME" + KERNEL
    for value in 1, 2:
        write(tmp_path / "value.h", define(value))
        assert build(source, include_dirs=[tmp_path]) == (value, "compiled")
    assert list(cache.glob("*.gsh")) == []


def test_a_header_that_changes_during_the_compilation_is_not_kept(build, cache, tmp_path):
    header = write(tmp_path / "value.h", define(1))
    with ThreadPoolExecutor(1) as pool:
        result = pool.submit(build, INCLUDING, include_dirs=[tmp_path])
        while not result.done():
            # The content returns to what it was, as when an edit is undone.
            write(tmp_path / "next", define(1)).replace(header)
    assert result.result() == (1, "compiled")
    assert list(cache.glob("*.gsh")) == []


def test_neither_the_working_folder_nor_a_comment_about_includes_prevents_a_hit(
    build, tmp_path, monkeypatch
):
    write(tmp_path / "headers" / "value.h", "// #include NAME\n" + define(1))
    for folder, outcome in ("here", "compiled"), ("there", "cached"):
        (tmp_path / folder).mkdir()
        monkeypatch.chdir(tmp_path / folder)
        assert build(INCLUDING, include_dirs=[tmp_path / "headers"]) == (1, outcome)


def test_a_damaged_entry_is_a_miss_and_is_mended(build, cache):
    build(define(2) + KERNEL)
    (other,) = cache.glob("*.gsh")
    build()
    (entry,) = set(cache.glob("*.gsh")) - {other}
    whole = entry.read_bytes()
    flipped = bytearray(whole)
    flipped[len(whole) // 2] ^= 1
    for damaged in b"", whole[:-1], flipped, other.read_bytes():
        entry.write_bytes(damaged)
        assert build() == (1, "compiled")
        assert build() == (1, "cached")


def test_the_cache_is_private_and_what_others_can_write_is_not_used(build, cache):
    build()
    (entry,) = cache.glob("*.gsh")
    assert [stat.S_IMODE(path.stat().st_mode) for path in (cache, entry)] == [0o700, 0o600]
    entry.chmod(0o606)
    assert build() == (1, "compiled")
    assert build() == (1, "cached")
    cache.chmod(0o770)
    assert build() == (1, "compiled")


def test_a_shared_folder_gets_a_private_one_inside_unless_that_was_tampered_with(build, cache):
    cache.mkdir()
    cache.chmod(0o775)
    assert [build(), build()] == [(1, "compiled"), (1, "cached")]
    (own,) = cache.iterdir()
    assert stat.S_IMODE(own.stat().st_mode) == 0o700
    own.symlink_to(own.rename(cache / "elsewhere"))
    assert build() == (1, "compiled")


TEMPLATE = (
    '#include "value.h"\ntemplate <int N> __global__ void times(int *out) { *out = N * VALUE; }'
)


def test_an_instance_is_never_compiled_from_other_headers_than_its_module(
    dev, tmp_path, monkeypatch
):
    header, out = write(tmp_path / "value.h", define(2)), dev.zeros(1, "int32")
    monkeypatch.chdir(tmp_path)
    module = dev.compile(write(Path("times.cu"), TEMPLATE))
    monkeypatch.chdir(tmp_path.parent)
    write(header, define(3))
    with pytest.raises(gs.CompileError, match="has changed since the module was compiled"):
        module.kernel("times<5>")
    write(header, define(2))
    module.kernel("times<5>")(out, threads=1)
    assert out.item() == 10


def test_several_options_in_one_string_each_count(build):
    source = define("SAME(BASE) + EXTRA + sizeof(WIDE) + sizeof(WORDS)") + KERNEL
    apart = ["-DBASE=1000", "-DEXTRA=200", "", "-DSAME(x)=(2*x -x)", "-DWIDE=long long"]
    apart.append('-DWORDS="a -b"')
    together = f" {' '.join(apart)}\n"
    assert build(source, options=together) == (1213, "compiled")
    assert build(source, options=apart) == (1213, "cached")


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_what_another_user_owns_is_not_used(build, cache):
    build()
    for path in *cache.glob("*.gsh"), cache:
        os.chown(path, 12345, -1)
        assert build() == (1, "compiled")


def test_the_folder_follows_xdg_and_a_home_that_cannot_be_written_means_no_cache(
    build, tmp_path, monkeypatch
):
    monkeypatch.delenv("GPUSHIM_CACHE_DIR")
    monkeypatch.setenv("HOME", str(tmp_path))
    for xdg, folder in (tmp_path / "xdg", "xdg/gpushim"), ("relative", ".cache/gpushim"):
        monkeypatch.setenv("XDG_CACHE_HOME", str(xdg))
        build()
        assert len(list((tmp_path / folder).glob("*.gsh"))) == 1
    # Not even root can make a folder in a file.
    monkeypatch.setenv("HOME", str(write(tmp_path / "file", "")))
    assert [build(), build()] == [(1, "compiled")] * 2


def test_the_least_recently_used_entry_and_abandoned_temporaries_go(build, cache, monkeypatch):
    first, second, third = (define(value) + KERNEL for value in (1, 2, 3))
    build(first)
    (entry,) = cache.glob("*.gsh")
    limit = entry.stat().st_size * 5 // 2
    monkeypatch.setenv("GPUSHIM_CACHE_SIZE", str(limit))
    abandoned, in_use = (write(Path(f"{entry}.{n}.tmp"), "") for n in (1, 2))
    notes = write(cache / "notes.tmp", "x" * limit)
    for path in abandoned, notes:
        os.utime(path, (time.time() - 86400,) * 2)
    for source in second, first, third:
        build(source)
    assert sum(path.stat().st_size for path in cache.glob("*.gsh")) <= limit
    assert [build(source)[1] for source in (first, third, second)] == ["cached"] * 2 + ["compiled"]
    assert [path.exists() for path in (abandoned, in_use, notes)] == [False, True, True]


@pytest.mark.parametrize(("size", "kept"), [("0", 0), ("1k", 0), (" 10 MiB ", 1)])
def test_the_size_takes_units_and_zero_turns_the_cache_off(build, cache, monkeypatch, size, kept):
    monkeypatch.setenv("GPUSHIM_CACHE_SIZE", size)
    assert build() == (1, "compiled")
    assert len(list(cache.glob("*.gsh"))) == kept


@pytest.mark.parametrize("size", ["lots", "-1", "1.5G", "5x", "99999999999T"])
def test_a_size_that_is_none_is_refused_by_name(build, monkeypatch, size):
    monkeypatch.setenv("GPUSHIM_CACHE_SIZE", size)
    with pytest.raises(gs.Error, match=f'GPUSHIM_CACHE_SIZE is "{size}"'):
        build()


def test_sixteen_processes_fill_one_cold_cache_and_the_next_needs_no_compiler(run_python, cache):
    script = f"""
        import resource
        dev = gs.device()
        children = resource.getrusage(resource.RUSAGE_CHILDREN).ru_minflt
        module, out = dev.compile({define(7) + KERNEL!r}), dev.zeros(1, "int32")
        module.kernel("put")(out, threads=1)
        started = resource.getrusage(resource.RUSAGE_CHILDREN).ru_minflt > children
        loaded = "libnvrtc" in open("/proc/self/maps").read()
        print(out.download()[0], module.compilations, started or loaded)
    """
    with ThreadPoolExecutor(16) as pool:
        results = list(pool.map(run_python, [script] * 16))
    assert {(result.returncode, result.stderr) for result in results} == {(0, "")}
    assert {result.stdout for result in results} - {"7 0 False\n"} == {"7 1 True\n"}
    assert [path.suffix for path in cache.iterdir()] == [".gsh"]
    assert run_python(script).stdout == "7 0 False\n"


ADVICE = {
    "__global__ for __kernel": "__kernel void add(__global float *x) {}",
    "name of a file": "my kernels/axpy.cu",
    "gs.sort": "#include <thrust/device_vector.h>\nvoid f() { thrust::device_vector<int> v(3); }",
}


@pytest.mark.parametrize("replacement", ADVICE)
def test_a_compile_error_names_the_replacement_before_the_log(dev, cache, replacement):
    with pytest.raises(gs.CompileError) as caught:
        dev.compile(ADVICE[replacement])
    before_log = str(caught.value).partition("error")[0]
    assert [text for text in ADVICE if text in before_log] == [replacement]
    assert list(cache.glob("*.gsh")) == []


def test_comments_strings_and_like_names_bring_no_advice(dev):
    mentions = " ".join(ADVICE.values()).replace("\n", " ")
    source = f"""// {mentions}
        /* {mentions} */ static_assert(true, "{mentions}");
        __global__ void k(int texture, int my__kernel) {{ texture < 2 ? mistake : 0; }}"""
    with pytest.raises(gs.CompileError, match=r"mine\.cu[:(]3\b.*mistake") as caught:
        dev.compile(source, file_name="mine.cu")
    assert [text for text in ADVICE if text in str(caught.value)] == []
