"""Moments and transitions with AV18+UIX, beside published ones. Three core-minutes."""

from math import log

import numpy as np
import pytest

from support.compare import assert_close
from support.gfmc import gfmc

HBAR_EV_SECONDS = 6.582120e-16


def calculate(*flags):
    return gfmc(*flags, "--potential av18+uix", timeout=3600).json


def assert_near(result, name, expected, rtol):
    """`rtol` allows for what differs besides noise: the force, or exchange currents."""
    value, error = result[name], result[f"{name}_error"]
    print(f"{name} {value:.4g} +- {error:.2g}, beside {expected:.4g}")
    assert error < rtol * abs(expected)
    assert_close(value, expected, rtol=rtol, sigmas=3, errors=[error])


def test_lithium_6_has_the_published_magnetic_moment():
    """One-body GFMC with AV18+IL2: Pieper and Wiringa, Annu. Rev. Nucl. Part. Sci. 51, 53."""
    result = calculate("gfmc --nucleus 6Li --walkers 1024 --steps 1200")
    assert_near(result, "magnetic_moment", 0.817, rtol=0.01)
    print(f"Q {result['quadrupole_moment']:.2f} +- {result['quadrupole_moment_error']:.2f}")
    assert_near(result, "charge_radius", 2.589, rtol=0.03)  # measured


def test_lithium_7_has_the_published_moments():
    """From the same paper, which gives the mirrors' mean and difference."""
    result = calculate("vmc --nucleus 7Li --tuning off --walkers 256 --warm-up 12 --steps 800")
    assert_near(result, "magnetic_moment", 0.894 + 3.93 / 2, rtol=0.05)
    assert_near(result, "quadrupole_moment", -3.6, rtol=0.1)


@pytest.mark.parametrize(
    ("flags", "name", "measured", "rtol"),
    [
        # log ft = 2.911, from Ajzenberg-Selove and Lauritsen's evaluation of 1974.
        ("--nucleus 6He --to-nucleus 6Li", "ft", 10**2.911, 0.06),
        # arXiv:2005.07837.
        ("--nucleus 6Li --spin 0 --isospin 1 --gamma-energy 3.562", "width_m1", 8.17, 0.2),
        # A half-life of 73 fs, from ENSDF.
        (
            "--nucleus 7Li --spin 1/2 --gamma-energy 0.4776",
            "width_m1",
            HBAR_EV_SECONDS * log(2) / 73e-15,
            1 / 3,
        ),
    ],
)
def test_one_body_currents_give_most_of_a_measured_rate(flags, name, measured, rtol):
    result = calculate("transition --method vmc --tuning off --walkers 256 --steps 400", flags)
    print({key: result[key] for key in result if key.startswith("b_")})
    assert_near(result, name, measured, rtol)


@pytest.mark.parametrize(
    ("command", "names"),
    [
        ("gfmc", ["charge_radius", "magnetic_moment"]),
        ("transition --to-nucleus 3He", ["gamow_teller"]),
    ],
)
def test_errors_match_the_scatter_of_20_seeds(command, names):
    flags = "--nucleus 3H --potential av8p --walkers 512 --tau 0.04 --steps 160 --seed"
    results = [gfmc(command, flags, seed).json for seed in range(1, 21)]
    for name in names:
        values, errors = np.array([[each[name], each[f"{name}_error"]] for each in results]).T
        ratio = values.std(ddof=1) / np.sqrt(np.mean(errors**2))
        print(f"{name}: the scatter is {ratio:.2f} errors")
        assert_close(ratio, 1, atol=0.45)
