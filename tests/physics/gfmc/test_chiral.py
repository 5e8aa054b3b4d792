"""GFMC with the chiral forces for A <= 4. Three core-minutes."""

import pytest

from support.compare import assert_close
from support.gfmc import check_energy

# The energy, its error and the target error, in MeV. Path integrals: R. Chen, arXiv:2207.07246.
PATH_INTEGRALS = [("3H", -7.74, 0.01, 0.012), ("3He", -7.11, 0.01, 0.012), ("4He", -25, 0.01, 0.03)]

# The measured energy, the share of it that we may miss by, and the target error. Norfolk's force
# was fitted to 3H, and the others to 4He. It also loses what first order misses of H - H'.
MEASURED = [
    ("4He", "n2lo-1.0+3n", -28.296, 0.01, 0.04),
    ("4He", "n2lo-1.2+3n", -28.296, 0.01, 0.04),
    ("3H", "nv2-ia+3n", -8.482, 0.015, 0.015),
    ("4He", "nv2-ia+3n", -28.296, 0.015, 0.04),
]


def energy_of(nucleus, potential, reference, within, target):
    flags = ("--target-error", target)
    result = check_energy(nucleus, potential, reference, *flags, within=within, error_share=0.003)
    assert result["error_reliable"]
    return result


@pytest.mark.parametrize(("nucleus", "reference", "error", "target"), PATH_INTEGRALS)
def test_pair_force_agrees_with_path_integrals(nucleus, reference, error, target):
    result = energy_of(nucleus, "n2lo-1.2", reference, 0.01, target)
    assert_close(result["energy"], reference, sigmas=4, errors=[result["energy_error"], error])


@pytest.mark.parametrize(("nucleus", "potential", "measured", "within", "target"), MEASURED)
def test_three_nucleon_force_gives_the_binding(nucleus, potential, measured, within, target):
    result = energy_of(nucleus, potential, measured, within, target)
    if potential.startswith("nv2"):
        assert result["mean_sign"] > 0.95
        assert_close(result["mixed"]["perturbation"], 0, atol=0.15)
