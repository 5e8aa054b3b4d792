"""Matrix elements between states, against what symmetry fixes."""

from math import sqrt

import h5py
import pytest

from support.compare import assert_close
from support.deuteron import NEUTRON_MOMENT, PROTON_MOMENT
from support.gfmc import bits, gfmc
from support.programs import run
from support.transitions import M1_FACTOR, assert_measures, first_terms

TRITON = "--nucleus 3H --to-nucleus 3He --potential av8p --walkers 32 --warm-up 1 --threads 1"
PATH = f"transition {TRITON} --unit-walkers 8 --tau 0.004 --steps 8"


def test_mirror_states_have_a_whole_fermi_strength_either_way():
    there = gfmc("transition --method vmc --steps 200", TRITON).json
    back = gfmc("transition --method vmc --steps 200", TRITON, "--nucleus 3He --to-nucleus 3H").json
    assert_close([there["b_fermi"], back["b_fermi"]], 1, atol=1e-5)  # the norms' noise, squared
    assert_close(back["gamow_teller"], there["gamow_teller"], rtol=1e-8)
    # Measured: g_A times the element over that of Fermi is 2.098. Exchange currents add 3%.
    assert_close(1.2754 * sqrt(there["b_gamow_teller"]), 2.098, rtol=0.04)
    assert_close(there["ft"], 6144.5 / (1 + 1.2754**2 * there["b_gamow_teller"]), rtol=1e-8)
    assert "m1" not in there


def test_a_decay_within_a_supermultiplet_has_its_whole_strength():
    decay = first_terms("--nucleus 6He --to-nucleus 6Li")
    assert_measures(decay, "b_gamow_teller", 6, within=0.2)


def test_an_element_that_vanishes_at_m_0_is_found_by_turning_a_state():
    """From 3D3 to 3D2 the spin's reduced element is the root of 14/3."""
    found = first_terms("--nucleus 6Li --spin 3 --to-spin 2 --gamma-energy 2")
    exact = M1_FACTOR * (PROTON_MOMENT + NEUTRON_MOMENT - 0.5) * sqrt(14 / 3)
    assert_measures(found, "m1", exact, within=0.2)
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


def test_each_state_is_tuned_and_a_checkpoint_remembers_it():
    small = "transition --method vmc --nucleus 3H --to-nucleus 3He --potential volkov --steps 1"
    tuned = small, "--walkers 64 --warm-up 1 --tune on --iterations 2 --threads 1"
    whole = bits(*tuned)
    assert whole["initial"]["trial_parameters"]["source"] == "tuned"
    assert whole["final"]["trial_parameters"]["optimised_for"].startswith("3He")
    assert gfmc(*tuned, "--walltime 0.001 --checkpoint state").json["fermi"] is None
    assert bits(small, "--threads 1 --resume state")["variational"] == whole["variational"]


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
