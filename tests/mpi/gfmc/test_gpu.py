"""adlb-gfmc on the emulated GPU, and on one that is short of memory or faulty."""

import pytest

from support.compare import assert_close
from support.gfmc import gfmc

TRITON = "--nucleus 3H --potential av18+uix --walkers 16 --warm-up 1"
PATH = f"gfmc {TRITON} --tau 0.002 --steps 4"


def emulated(*parts, env=None, **settings):
    return gfmc(*parts, env={"ADLB_GPU": "emulated"} | (env or {}), **settings)


def on_both(command):
    gpu, cpu = (emulated(command, "--device", device).json for device in ("gpu", "cpu"))
    assert (gpu["device"], cpu["device"]) == ("gpu", "cpu")
    # Finite differences magnify the rounding of the energy.
    assert_close(gpu["energy"], cpu["energy"], atol=1e-6)
    return gpu, cpu


def test_gfmc_follows_the_cpu_split_or_not():
    gpu, cpu = on_both(PATH)
    assert_close(gpu["proton_radius"], cpu["proton_radius"], atol=1e-10)
    assert emulated(PATH, "--device gpu --split on", ranks=3).json["energy"] == gpu["energy"]


def test_a_constrained_walker_keeps_the_same_path_as_on_the_cpu():
    on_both(f"{PATH} --walkers 4 --unit-walkers 2 --constraint on --release 2")


def test_the_optimiser_follows_the_cpu():
    on_both(f"optimise {TRITON} --iterations 2")


def test_the_cpu_takes_over_from_a_gpu_that_is_too_small():
    auto = emulated(PATH, env={"ADLB_GPU_MEMORY": "1e5"})
    assert auto.json["device"] == "cpu"
    assert auto.json["energy"] == emulated(PATH, "--device cpu").json["energy"]
    assert "goes on without its emulated GPU" in auto.stderr


@pytest.mark.parametrize(
    ("variable", "value", "cause"),
    [
        ("ADLB_GPU", "none", "there is no GPU"),
        ("ADLB_GPU_MEMORY", "1e5", "too little free memory"),
        ("ADLB_GPU_SKIP", "nuclear_emit:2", "does not agree with the CPU"),
        ("ADLB_GPU_SKIP", "nuclear_structures:3", "does not agree with the CPU"),
        ("ADLB_GPU_SKIP", "nuclear_structures:1", "does not agree with the CPU"),
        ("ADLB_GPU_FAIL", "nuclear_structures:2", "nuclear_structures"),
    ],
)
def test_a_faulty_gpu_is_refused(variable, value, cause):
    emulated(PATH, "--device gpu", env={variable: value}, fails=cause)
