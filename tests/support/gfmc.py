"""Running adlb-gfmc, and the energies that others have found."""

from pathlib import Path

from support.compare import assert_close
from support.programs import run

# Green's function Monte Carlo: energy and error in MeV, by nucleus and potential.
PUBLISHED = {
    # Pieper and Wiringa, Annu. Rev. Nucl. Part. Sci. 51, 53.
    ("3H", "av18"): (-7.61, 0.01),
    ("3H", "av18+uix"): (-8.46, 0.01),
    ("4He", "av18"): (-24.07, 0.04),
    ("4He", "av18+uix"): (-28.33, 0.02),
    ("6He", "av18+uix"): (-28.1, 0.1),
    ("6Li", "av18+uix"): (-31.1, 0.1),
    ("7Li", "av18+uix"): (-37.8, 0.1),
    ("8He", "av18+uix"): (-27.2, 0.2),
    ("8Be", "av18+uix"): (-54.4, 0.2),
    # Wiringa and Pieper, Phys. Rev. Lett. 89, 182501.
    ("3H", "av6p"): (-7.95, 0.01),
    ("4He", "av6p"): (-26.15, 0.02),
}


def gfmc(*parts, **settings):
    return run("adlb-gfmc", *parts, "--json --quiet", **settings)


def bits(*parts, **settings):
    """The result, without what may differ between runs of one seed."""
    result = gfmc(*parts, **settings).json
    return {key: value for key, value in result.items() if key not in ("seconds", "split")}


def pure_term():
    """Flags for a state's first LS term. It stays pure, as Volkov's force knows no spin."""
    Path("first").write_text("mix_1 1\nmix_2 0\nmix_3 0\n")
    return "--potential volkov --untuned --parameters first --threads 1"


def assert_published(result):
    energy, error = PUBLISHED[result["nucleus"], result["potential"]]
    assert_close(result["energy"], energy, sigmas=4, errors=[result["energy_error"], error])


def check_energy(nucleus, potential, reference, *flags, within, error_share):
    """GFMC is `within` a share of the reference, and VMC is not significantly below it."""
    result = gfmc("gfmc --nucleus", nucleus, "--potential", potential, *flags, timeout=7200).json
    energy, error, vmc = result["energy"], result["energy_error"], result["variational"]
    print(
        f"VMC {vmc['energy']:.4f} +- {vmc['energy_error']:.4f}, GFMC {energy:.4f} +- {error:.4f}, "
        f"reference {reference}, radius {result['proton_radius']:.3f}, {result['doubts']}"
    )
    assert_close(energy, reference, rtol=within)
    assert error < error_share * -reference
    assert vmc["energy"] > energy - 3 * (error + vmc["energy_error"]) - 1e-4
    return result
