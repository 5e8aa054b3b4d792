"""Matrix elements between states, against what symmetry fixes."""

from math import pi, sqrt
from pathlib import Path

import h5py
import pytest

from support.compare import assert_close
from support.gfmc import bits, gfmc
from support.programs import run

PROTON, NEUTRON = 2.792847, -1.913043  # magnetic moments
M1_FACTOR = sqrt(3 / (4 * pi))
TRITON = "--nucleus 3H --to-nucleus 3He --potential av8p --walkers 32 --warm-up 1 --threads 1"
PATH = f"transition {TRITON} --tau 0.004 --steps 8"


def assert_measures(result, name, expected, within):
    """Its magnitude; the sign is that of the states' phases."""
    error = result[f"{name}_error"]
    assert error < within * expected
    assert_close(abs(result[name]), expected, rtol=1e-5, sigmas=5, errors=[error])


def test_the_deuteron_has_its_moments_after_projection_too():
    d_state = gfmc("deuteron --potential av18").json["d_state_probability"]
    moment = PROTON + NEUTRON - 1.5 * (PROTON + NEUTRON - 0.5) * d_state
    quadrupole = 0.270  # Wiringa, Stoks and Schiavilla, Phys. Rev. C 51, 38
    result = gfmc(
        "transition --nucleus 2H --potential av18 --warm-up 60 --tau 0.002 --steps 60 --threads 1"
    ).json
    for estimates in result, result["variational"], result["mixed_initial"], result["mixed_final"]:
        assert_measures(estimates, "m1", M1_FACTOR * sqrt(6) * moment, within=0.01)
        assert_measures(estimates, "e2", sqrt(150 / (16 * pi)) * quadrupole, within=0.1)
        assert estimates["m1"] > 0 < estimates["e2"]


def test_mirror_states_have_a_whole_fermi_strength_either_way():
    there = gfmc("transition --method vmc --steps 200", TRITON).json
    back = gfmc("transition --method vmc --steps 200", TRITON, "--nucleus 3He --to-nucleus 3H").json
    assert_close([there["b_fermi"], back["b_fermi"]], 1, atol=1e-5)  # the norms' noise, squared
    assert_close(back["gamow_teller"], there["gamow_teller"], rtol=1e-8)
    assert_close(there["b_gamow_teller"], 3 * 0.925**2, rtol=0.03)
    assert_close(there["ft"], 6144.5 / (1 + 1.2754**2 * there["b_gamow_teller"]), rtol=1e-8)
    assert "m1" not in there


def first_terms(*flags):
    """Volkov's force knows no spin or isospin, so one LS term stays pure under its correlations."""
    Path("first").write_text("mix_1 1\nmix_2 0\nmix_3 0\n")
    return gfmc(
        "transition --method vmc --potential volkov --untuned --parameters first",
        "--to-parameters first --walkers 128 --unit-walkers 8 --warm-up 1 --steps 1 --threads 1",
        *flags,
    ).json


def test_spin_flips_within_a_supermultiplet_have_their_whole_strength():
    decay = first_terms("--nucleus 6He --to-nucleus 6Li")
    assert_measures(decay, "b_gamow_teller", 6, within=0.2)
    back = first_terms("--nucleus 6Li --to-nucleus 6He --basis charge")
    assert_measures(back, "b_gamow_teller", 2, within=0.2)
    flip = first_terms("--nucleus 6Li --to-spin 0 --to-isospin 1 --gamma-energy 2")
    assert_measures(flip, "b_m1", (M1_FACTOR * (PROTON - NEUTRON)) ** 2, within=0.2)
    assert_close(flip["width_m1"], 0.01157 * 2**3 * flip["b_m1"], rtol=1e-3)


def test_an_element_that_vanishes_at_m_0_is_found_by_turning_a_state():
    """From 3D3 to 3D2 the spin's reduced element is the root of 14/3."""
    found = first_terms("--nucleus 6Li --spin 3 --to-spin 2 --gamma-energy 2")
    assert_measures(found, "m1", M1_FACTOR * (PROTON + NEUTRON - 0.5) * sqrt(14 / 3), within=0.2)
    assert_close(found["width_e2"], 8.06e-7 * 2**5 * found["b_e2"], rtol=1e-3)


def test_one_seed_gives_one_result_on_any_ranks_and_after_a_stop_in_either_state():
    whole = bits(PATH, "--output whole.h5")
    assert bits(PATH, "--split on", ranks=3) == whole
    part = gfmc(PATH, "--walltime 0.001 --checkpoint state").json
    while part["final"]["energy"] is None:
        assert (part["finished"], part["gamow_teller"]) == (False, None)
        part = gfmc(PATH, "--walltime 0.001 --resume state").json
    assert bits(PATH, "--resume state") == whole
    gfmc(PATH, "--to-nucleus 3H --resume state", fails="to_nucleus=3He")
    with h5py.File("whole.h5") as file:
        assert list(file["ft"]) == [whole["ft"], whole["ft_error"]]
        assert file["mixed_final/gamow_teller"][0] == whole["mixed_final"]["gamow_teller"]
        assert "final plateau" in file.attrs["doubts"]


def test_walkers_on_a_gpu_follow_those_on_the_cpu():
    small = PATH, "--walkers 4 --unit-walkers 2 --steps 1 --warm-up 1 --device"
    gpu, cpu = (gfmc(small, on, env={"ADLB_GPU": "emulated"}).json for on in ("gpu", "cpu"))
    assert gpu["device"] == "gpu"
    assert_close(gpu["gamow_teller"], cpu["gamow_teller"], rtol=1e-5)


def test_the_text_has_the_strengths_and_the_doubts():
    text = run("adlb-gfmc", PATH)
    assert all(word in text.stdout for word in ("extrapolated", "B(GT)", "log ft", "not reliable"))
    assert "3He (J = 1/2, T = 1/2): " in text.stderr


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--nucleus 4He", "no E2, M1, Fermi or Gamow-Teller operator connects 4He"),
        ("--nucleus 6He --to-nucleus 6Li --to-spin 3", "connects 6He"),
        ("--nucleus 3H --to-nucleus 4He", "connects 3H"),
        ("--nucleus 3H --to-nucleus 3He --gamma-energy 1", "two states of one nucleus"),
        ("--nucleus 3H --method vmc --tau 0.1", "--tau does not apply"),
        ("--nucleus 6Li --to-spin 1/2", "--to-spin needs 0, 1, 2"),
        ("--nucleus 3H --to-nucleus 3X", "in the final state, there is no nucleus"),
        ("--nucleus 3H --plot a.png", "--plot does not apply"),
    ],
)
def test_what_cannot_be_done_is_refused(flags, cause):
    gfmc("transition --potential volkov", flags, fails=cause)
