"""One pass of 256 walkers in units of 8 gives 7Li's published energy."""

import pytest

from support.gfmc import assert_published, gfmc


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_small_population_agrees_with_the_published_energy(seed):
    command = "gfmc --nucleus 7Li --potential av18+uix --walkers 256 --warm-up 6 --steps 1"
    result = gfmc(command, "--seed", seed, timeout=3600).json
    print(f"{result['energy']:.2f} +- {result['energy_error']:.2f}, {result['doubts']}")
    assert result["energy_error"] < 2.5
    assert_published(result)
