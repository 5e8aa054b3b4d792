"""Matrix elements between states, against what symmetry fixes."""

from math import sqrt

import h5py
import pytest

from support.compare import assert_close
from support.deuteron import NEUTRON_MOMENT, PROTON_MOMENT
from support.gfmc import bits, gfmc
from support.programs import run
from support.transitions import M1_FACTOR, PATH, TRITON, assert_measures, first_terms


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


def test_one_seed_gives_one_result_on_any_ranks():
    whole = bits(PATH, "--output whole.h5")
    assert bits(PATH, "--split on", ranks=3) == whole
    with h5py.File("whole.h5") as file:
        assert list(file["ft"]) == [whole["ft"], whole["ft_error"]]
        assert file["mixed_final/gamow_teller"][0] == whole["mixed_final"]["gamow_teller"]
        assert "final plateau" in file.attrs["doubts"]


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
