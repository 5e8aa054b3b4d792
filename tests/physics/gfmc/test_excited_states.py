"""6Li's second 1+ state, and what tuning gains. Ten core-minutes."""

import math

from support.compare import assert_close
from support.gfmc import gfmc


def test_the_second_state_stays_above_the_first():
    command = "gfmc --nucleus 6Li --potential av18+uix --states 2 --target-error 0.15"
    first, second = gfmc(command, timeout=7200).json["states"]
    excitation, error = second["excitation_energy"], second["excitation_energy_error"]
    print(f"{first['energy']:.2f} and {second['energy']:.2f}: {excitation:.2f} +- {error:.2f}")
    assert_close(first["energy"], -31.1, sigmas=4, errors=[first["energy_error"], 0.1])
    # The measured level is 1.5 MeV wide, and the force is not exact.
    assert_close(excitation, 5.65, rtol=0.2)
    assert error < 0.25


def test_tuning_lowers_the_energy_of_a_borrowed_trial_function():
    command = "vmc --nucleus 6Li --potential n2lo-1.0+3n --walkers 256 --warm-up 8 --steps 960"
    borrowed, tuned = (gfmc(command, "--tuning", tune, timeout=600).json for tune in ("off", "on"))
    gain = borrowed["energy"] - tuned["energy"]
    error = math.hypot(borrowed["energy_error"], tuned["energy_error"])
    print(f"{borrowed['energy']:.2f} to {tuned['energy']:.2f}: {gain:.2f} +- {error:.2f}")
    assert gain > 3 * error
