"""Finding devices and reading their properties."""

import os
import pickle

import pytest

import gpushim as gs


def test_the_list_has_the_gpus_first_and_the_cpu_last(dev):
    *gpus, cpu = gs.devices()
    assert cpu.kind == "cpu"
    assert [gpu.id for gpu in gpus] == [f"cuda:{index}" for index in range(len(gpus))]
    assert dev in [*gpus, cpu]


def test_the_device_under_test_is_of_the_kind_that_was_asked_for(dev):
    asked = os.environ.get("GPUSHIM_DEVICE") or gs.devices()[0].id
    assert asked.strip().lower().startswith(dev.kind)
    dev.check()


def test_each_way_of_naming_a_device_gives_the_same_object(dev):
    assert gs.device(dev.id) is gs.device(f" {dev.id.upper()} ") is gs.device(dev) is dev
    assert pickle.loads(pickle.dumps(dev)) is dev
    assert dev.default_stream.device is dev


def test_a_gpu_that_is_not_there_is_an_error_and_not_the_cpu():
    with pytest.raises(gs.Error) as caught:
        gs.device("cuda:99")
    assert isinstance(caught.value, RuntimeError)


def test_properties_have_python_types(dev):
    properties = dev.properties
    assert [properties[key] for key in ("id", "kind", "name")] == [dev.id, dev.kind, dev.name]
    assert properties["warp_size"] == 32
    assert properties["unified_addressing"] is True
    assert 0 < properties["free_memory"] <= properties["total_memory"]


def test_the_cpu_has_no_compute_capability():
    cpu = gs.device("cpu")
    assert cpu.compute_capability is None
    assert not cpu.has_compute_capability("1.0")
    assert not cpu.has_compute_capability(1, 0)
    assert "uuid" not in cpu.properties
    with pytest.raises(NotImplementedError, match="uuid"):
        cpu.get_property("uuid")


@pytest.mark.gpu
def test_a_gpu_has_every_compute_capability_up_to_its_own(dev):
    gs.check_cuda()
    major, minor = dev.compute_capability
    for spelling in (f"{major}.{minor}", f"sm_{major}{minor}", (major, minor), major, "2.0"):
        assert dev.has_compute_capability(spelling)
    assert dev.has_compute_capability(major - 1, 9)
    assert not dev.has_compute_capability(major, minor + 1)
    assert not dev.has_compute_capability(f"{major + 1}.0")
