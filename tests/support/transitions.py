"""Transitions whose matrix elements are known."""

from math import pi, sqrt

from support.compare import assert_close
from support.gfmc import gfmc, pure_term

M1_FACTOR = sqrt(3 / (4 * pi))
TRITON = "--nucleus 3H --to-nucleus 3He --potential av8p --walkers 32 --warm-up 1 --threads 1"
PATH = f"transition {TRITON} --unit-walkers 8 --tau 0.004 --steps 8"


def assert_measures(result, name, expected, within):
    """Its magnitude; the sign is that of the states' phases."""
    error = result[f"{name}_error"]
    assert error < within * expected
    assert_close(abs(result[name]), expected, rtol=1e-5, sigmas=5, errors=[error])


def first_terms(*flags, steps=1):
    return gfmc(
        "transition --method vmc --to-parameters first --walkers 128 --unit-walkers 8 --warm-up 1",
        pure_term(),
        "--steps",
        steps,
        *flags,
    ).json
