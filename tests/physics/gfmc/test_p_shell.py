"""The p shell against published energies and moments, and its errors."""

import numpy as np
import pytest

from support.compare import assert_close
from support.gfmc import PUBLISHED, check_energy, gfmc


def assert_within_three_errors(result, key, value, error):
    print(f"{key}: {result[key]:.3f} +- {result[key + '_error']:.3f}, published {value}")
    assert_close(result[key], value, sigmas=3, errors=[result[f"{key}_error"], error])


@pytest.mark.parametrize("nucleus", ["6He", "7Li", "8He", "8Be"])
def test_the_published_energy_to_half_an_mev(nucleus):
    flags = "--potential av18+uix --target-error 0.5"
    result = gfmc("gfmc --nucleus", nucleus, flags, timeout=7200).json
    assert result["energy_error"] <= 0.5
    assert result["variational"]["energy"] > result["energy"]
    assert_within_three_errors(result, "energy", *PUBLISHED[nucleus, "av18+uix"])
    if nucleus == "7Li":  # with AV18+IL2, from the same review
        assert_within_three_errors(result, "magnetic_moment", 2.86, 0.01)
        assert_within_three_errors(result, "quadrupole_moment", -3.6, 0.1)


def test_lithium_6_without_triples():
    """Pieper et al., Phys. Rev. C 64, 014001."""
    check_energy("6Li", "av8p", -28.19, "--target-error 0.15", within=0.02, error_share=0.01)


def test_errors_match_the_scatter_of_twenty_seeds():
    command = "gfmc --nucleus 6Li --potential av18+uix --walkers 512 --steps 1 --seed"
    results = [gfmc(command, seed, timeout=600).json for seed in range(1, 21)]
    energies, errors = np.array([[one["energy"], one["energy_error"]] for one in results]).T
    scatter, quoted = energies.std(ddof=1), np.sqrt(np.mean(errors**2))
    print(f"mean {energies.mean():.2f}, scatter {scatter:.2f}, quoted {quoted:.2f}")
    assert 0.55 < scatter / quoted < 1.5  # three standard deviations of a scatter of twenty
    published, error = PUBLISHED["6Li", "av18+uix"]
    assert_close(energies.mean(), published, sigmas=3, errors=[scatter / np.sqrt(20), error])
