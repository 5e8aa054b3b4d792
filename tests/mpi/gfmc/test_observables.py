"""Moments, form factors and momenta, against the exact deuteron and pure LS states."""

import h5py
import numpy as np
import pytest

from support.compare import assert_close
from support.deuteron import NEUTRON_MOMENT, PROTON_MOMENT, check_deuteron
from support.gfmc import gfmc, pure_term


def test_the_deuteron_has_its_exact_moments_form_factor_and_momenta():
    check_deuteron("vmc --walkers 512 --warm-up 100 --steps 400", error_share=0.2)


@pytest.mark.parametrize("basis", ["isospin", "charge"])
def test_a_stretched_state_has_its_moments_whichever_m_is_stored(basis):
    """6Li's 3D3 has all spins up, and its proton carries half of L = 2."""
    result = gfmc(
        "vmc --nucleus 6Li --spin 3 --walkers 64 --warm-up 2 --steps 1 --basis", basis, pure_term()
    ).json
    error = result["magnetic_moment_error"]
    assert error < 0.1
    exact = PROTON_MOMENT + NEUTRON_MOMENT + 1
    assert_close(result["magnetic_moment"], exact, atol=1e-4, sigmas=4, errors=[error])
    assert result["quadrupole_moment"] < 0


def test_momenta_add_up_to_the_nucleons_and_their_kinetic_energy_and_change_nothing_else():
    flags = "vmc --nucleus 3H --potential volkov --walkers 512 --warm-up 8 --steps 200 --threads 1"
    result = gfmc(flags, "--momenta --output with.h5").json
    assert gfmc(flags, "--output without.h5").json["energy"] == result["energy"]
    assert_close(result["magnetic_moment"], PROTON_MOMENT, atol=1e-4)
    with h5py.File("with.h5") as file, h5py.File("without.h5") as other:
        assert "momentum" not in other["variational"]
        k, protons, neutrons = (
            file["variational/momentum"][name][:] for name in ("k", "proton", "neutron")
        )
    shells = 4 * np.pi * k**2 * k[1]
    assert_close([shells @ protons, shells @ neutrons], [1, 2], rtol=0.05)
    kinetic = 20.735 * (shells * k**2) @ (protons + neutrons)
    assert_close(kinetic, result["variational"]["kinetic"], rtol=0.05)


def test_helium_is_stored_beside_its_measured_charge_and_has_no_moments():
    flags = "--walkers 256 --steps 64 --warm-up 8 --threads 1 --output he.h5"
    result = gfmc("vmc --nucleus 4He --potential av18+uix", flags).json
    assert (result["magnetic_moment"], result["quadrupole_moment"]) == (0, 0)
    assert_close(result["charge_radius"], 1.6755, rtol=0.05)
    with h5py.File("he.h5") as file:
        for curve in "density/charge", "form_factor/charge":
            assert_close(file["variational"][curve], file["experiment"][curve], atol=0.05)
