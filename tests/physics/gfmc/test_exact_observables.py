"""Observables and transitions against exact results, more closely than CI can. Two core-minutes."""

from math import pi, sqrt

import pytest

from support.compare import assert_close
from support.deuteron import NEUTRON_MOMENT, PROTON_MOMENT, Deuteron, check_deuteron
from support.gfmc import gfmc
from support.transitions import M1_FACTOR, assert_measures, first_terms


def test_the_deuteron_in_vmc():
    check_deuteron("vmc --warm-up 100 --steps 8000", error_share=0.03)


def test_the_deuteron_has_its_moments_as_a_transition_and_after_projection():
    exact = Deuteron("av18")
    result = gfmc(
        "transition --nucleus 2H --potential av18 --no-coulomb --warm-up 100 --tau 0.002",
        "--steps 400",
    ).json
    for estimates in result, result["variational"], result["mixed_initial"], result["mixed_final"]:
        assert_measures(estimates, "m1", M1_FACTOR * sqrt(6) * exact.magnetic_moment, within=0.01)
        e2 = sqrt(150 / (16 * pi)) * exact.quadrupole_moment
        assert_measures(estimates, "e2", e2, within=0.1)
        assert estimates["m1"] > 0 < estimates["e2"]


def test_spin_flips_within_a_supermultiplet_have_their_whole_strength():
    back = first_terms("--nucleus 6Li --to-nucleus 6He --basis charge", steps=200)
    assert_measures(back, "b_gamow_teller", 2, within=0.05)
    flip = first_terms("--nucleus 6Li --to-spin 0 --to-isospin 1 --gamma-energy 2", steps=1000)
    assert_measures(flip, "b_m1", (M1_FACTOR * (PROTON_MOMENT - NEUTRON_MOMENT)) ** 2, within=0.05)
    assert_close(flip["width_m1"], 0.01157 * 2**3 * flip["b_m1"], rtol=1e-3)


@pytest.mark.parametrize(("nucleus", "spin"), [("5Li", 1.5), ("6Be", 2)])
def test_moments_agree_with_the_elements_of_a_state_with_itself(nucleus, spin):
    """The two share no code. Here the protons' orbits matter, at M = J and at M = 0."""
    flags = (
        "--potential av8p --tuning off --walkers 256 --warm-up 8 --steps 1000 --nucleus",
        nucleus,
    )
    state = gfmc("vmc", *flags, "--spin", spin).json
    both = gfmc("transition --method vmc", *flags, "--spin", spin, "--to-spin", spin).json
    vector = (2 * spin + 1) * (spin + 1) / spin
    tensor = vector * (2 * spin + 3) / (2 * spin - 1)
    for moment, element, factor, within in [
        ("magnetic_moment", "m1", M1_FACTOR * sqrt(vector), 0.03),
        ("quadrupole_moment", "e2", sqrt(5 / (16 * pi) * tensor), 0.1),
    ]:
        errors = [state[f"{moment}_error"], both[f"{element}_error"] / factor]
        print(f"{moment}: {state[moment]:.4f} and {both[element] / factor:.4f}, +- {errors}")
        assert max(errors) < within * abs(state[moment])
        assert_close(both[element] / factor, state[moment], sigmas=4, errors=errors)
